package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.outfall.connector.jdbc.TableLayout.Match;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks that a SQLite table tells keys apart exactly as the sink does. */
final class SqliteKey {
  private static final String INDEXES =
      "SELECT name FROM pragma_index_list(?) WHERE \"unique\" AND NOT partial";

  /** An expression has no name. */
  private static final String COLLATIONS =
      "SELECT coalesce(name, ''), upper(coll) FROM pragma_index_xinfo(?) WHERE key";

  private SqliteKey() {}

  static void check(Session session, String name, TableLayout<SqliteType> layout, RowShape shape)
      throws SQLException {
    List<Match<SqliteType>> key = layout.key(shape, SqliteType::natural);
    for (Match<SqliteType> match : key) {
      if (!match.column().type().keepsApart(match.input())) {
        throw layout.mergesKeys(
            match, "type " + match.column().declaredType(), SqliteType.natural(match.input()));
      }
    }
    List<UniqueIndex> indexes = new ArrayList<>();
    for (String index : session.texts(INDEXES, name)) {
      indexes.add(describe(session, index));
    }
    layout.columns().stream()
        .filter(column -> column.type().isRowId())
        .forEach(
            column ->
                indexes.add(new UniqueIndex("rowid", Set.of(column.name()), Optional.empty())));
    String columns =
        key.stream()
            .map(match -> match.sqlName() + " COLLATE BINARY")
            .collect(joining(", ", " (", ")"));
    UniqueIndex.requireFor(
        key,
        indexes,
        layout.sqlName(),
        "CREATE UNIQUE INDEX "
            + Identifier.quote(name + "_key")
            + " ON "
            + layout.sqlName()
            + columns);
  }

  private static UniqueIndex describe(Session session, String index) throws SQLException {
    List<Map.Entry<String, String>> collations =
        session.query(row -> Map.entry(row.getString(1), row.getString(2)), COLLATIONS, index);
    return new UniqueIndex(
        index,
        collations.stream().map(Map.Entry::getKey).collect(toSet()),
        collations.stream()
            .filter(column -> !column.getValue().equals("BINARY"))
            .findFirst()
            .map(column -> UniqueIndex.merges(column.getKey(), column.getValue())));
  }
}
