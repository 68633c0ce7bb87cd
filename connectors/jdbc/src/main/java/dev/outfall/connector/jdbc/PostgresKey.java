package dev.outfall.connector.jdbc;

import dev.outfall.connector.jdbc.TableLayout.Match;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks that a PostgreSQL table tells keys apart exactly as the sink does. */
final class PostgresKey {
  private static final String INDEXES =
      """
      SELECT indexrelid::regclass::text, array_agg(attname::text), indimmediate,
             min(attname::text) FILTER (
               WHERE NOT collisdeterministic OR typname IN ('bpchar', 'citext'))
      FROM pg_index CROSS JOIN generate_series(0, indnkeyatts - 1) n
        JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[n]
        JOIN pg_opclass class ON class.oid = indclass[n] JOIN pg_type t ON t.oid = opcintype
        LEFT JOIN pg_collation c ON c.oid = indcollation[n]
      WHERE indrelid = ?::text::regclass AND indisunique AND indisvalid
        AND indpred IS NULL AND indexprs IS NULL
      GROUP BY indexrelid, indimmediate
      """;
  private static final String LOOSELY_COLLATED =
      """
      SELECT attname FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation
      WHERE attrelid = ?::text::regclass AND NOT collisdeterministic
      """;

  private PostgresKey() {}

  static void check(Session session, TableLayout<PostgresType> layout, RowShape shape)
      throws SQLException {
    String table = layout.sqlName();
    List<Match<PostgresType>> key = layout.key(shape, PostgresType::natural);
    List<String> looselyCollated = session.texts(LOOSELY_COLLATED, table);
    for (Match<PostgresType> match : key) {
      String natural = PostgresType.natural(match.input());
      PostgresType type = match.column().type();
      if (looselyCollated.contains(match.column().name())) {
        throw layout.mergesKeys(match, "a nondeterministic collation", natural + " COLLATE \"C\"");
      }
      if (type.base() == PostgresType.Base.CITEXT || type.respells(match.input())) {
        throw layout.mergesKeys(match, "type " + match.column().declaredType(), natural);
      }
    }
    UniqueIndex.requireFor(
        key,
        session.query(PostgresKey::index, INDEXES, table),
        table,
        "CREATE UNIQUE INDEX ON " + table + " (" + TableLayout.sqlNames(key) + ")");
  }

  private static UniqueIndex index(ResultSet row) throws SQLException {
    return new UniqueIndex(
        row.getString(1),
        Set.copyOf(List.of((String[]) row.getArray(2).getArray())),
        row.getBoolean(3)
            ? Optional.ofNullable(row.getString(4))
                .map(column -> UniqueIndex.merges(column, "a loose collation or operator class"))
            : Optional.of("belongs to a DEFERRABLE constraint, by which PostgreSQL cannot upsert"));
  }
}
