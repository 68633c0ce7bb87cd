package dev.outfall.connector.jdbc;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The sink for tables in PostgreSQL and SQLite. */
public final class JdbcConnector implements SinkConnector {
  static final Option<String> URL =
      Option.of(
              "url",
              ValueType.TEXT,
              "The database: `jdbc:postgresql://host:5432/database`,"
                  + " `postgresql://user:password@host/database` or `jdbc:sqlite:path`.")
          .alias("jdbc.url")
          .required()
          .secret(Option.Secrecy.CREDENTIALS_INSIDE);
  static final Option<TableName> TABLE =
      Option.of(
              "table",
              ValueType.of(
                  "a name or schema.name, with double quotes around a part that holds a dot",
                  TableName::parse),
              "The table, which is created if it is missing. The default is the sink's name.")
          .alias("table.name", "dbtable");
  static final Option<String> USER =
      Option.of("user", ValueType.TEXT, "The login's name, in place of one in the URL.")
          .alias("username");
  static final Option<String> PASSWORD =
      Option.of("password", ValueType.ANY_TEXT, "The login's password, in place of one in the URL.")
          .secret(Option.Secrecy.WHOLE);

  @Override
  public String name() {
    return "jdbc";
  }

  @Override
  public String summary() {
    return "Writes to a table in PostgreSQL or SQLite.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(URL, TABLE, USER, PASSWORD);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(Mode.APPEND, Guarantee.EXACTLY_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    TableName table = context.options().find(TABLE).orElseGet(() -> TableName.of(context.name()));
    Dialect dialect = dialect(context);
    if (table.table().text().equalsIgnoreCase(ReceiptTable.NAME)) {
      context.refuse(
          TABLE,
          "the table '" + ReceiptTable.NAME + "' holds the receipts",
          "choose another table");
    }
    dialect.checkNames(table, context);
    return new JdbcSink(dialect, table, context.columns());
  }

  /** No message quotes the URL: in a mistyped one, the password could be anywhere. */
  private static Dialect dialect(SinkContext context) {
    Options options = context.options();
    String url = options.get(URL).strip();
    if (url.startsWith(SqliteDialect.PREFIX)) {
      return SqliteDialect.of(url, context);
    }
    Optional<PostgresUrl> parsed = PostgresUrl.parse(url);
    if (parsed.isEmpty()) {
      context.refuse(
          URL,
          "the option 'url' is not a well-formed PostgreSQL or SQLite URL",
          "write jdbc:postgresql://host:5432/database?name=value,"
              + " postgresql://user:password@host/database or jdbc:sqlite:path, and percent-encode"
              + " special characters");
    }
    // After a refusal the engine does not use the sink, so any address will do.
    PostgresUrl address = parsed.orElse(new PostgresUrl("", Map.of()));
    return new PostgresDialect(
        address.with("user", options.find(USER)).with("password", options.find(PASSWORD)));
  }
}
