# yaml-language-server: $schema=../../docs/spec.schema.json

sources:
  orders:
    connector: file
    columns:
      id: BIGINT
      shop: STRING
      amount: DECIMAL(10,2)
    options: {path: ../quickstart/incoming, format: csv, on_error: dead_letter}

flows:
  - source: orders
    expectations:
      - {name: positive, expect: amount > 0, on_violation: drop_row}
    target: {name: paid, type: streaming_table}

  - source: paid
    query: |
      SELECT shop, sum(amount) AS total
      FROM paid
      GROUP BY shop
    target: {name: revenue, type: materialized_view}

  - source: revenue
    target:
      name: dashboard
      type: jdbc
      options: {url: "jdbc:sqlite:out/shop.db", table: revenue, type: upsert}
