package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.outfall.connector.jdbc.TableLayout.Match;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Spells PostgreSQL's statement that deletes and upserts. Its one row says whether a trigger
 * dropped a delete, and whether one dropped an upsert.
 */
record UpsertStatement(
    String sqlName, List<Match<PostgresType>> columns, List<Match<PostgresType>> key) {
  /**
   * The insert reads the count of deletes so that they run first and free their unique values. It
   * goes in the key's order, so that two writers of the same keys lock them in the same order.
   */
  private static final String SQL =
      """
      WITH deleted AS (%s),
        changed AS (SELECT * FROM %s s WHERE NOT EXISTS (SELECT FROM %s t WHERE %s)),
        written AS (
          INSERT INTO %s AS t (%s) OVERRIDING SYSTEM VALUE
          SELECT * FROM changed WHERE (SELECT count(*) FROM deleted) >= 0 ORDER BY %s
          ON CONFLICT (%s) DO %s RETURNING 1)
      SELECT (SELECT count(*) FROM deleted) < (%s),
             (SELECT count(*) FROM written) < (SELECT count(*) FROM changed)
      """;

  /**
   * Returns the statement.
   *
   * @param deletes the relation of the keys to delete, if there are any
   * @param upserts the relation of the rows
   */
  String sql(Optional<String> deletes, String upserts) {
    List<Match<PostgresType>> values =
        columns.stream().filter(match -> !key.contains(match)).toList();
    String sameKey = each(key, name -> "t." + name + " = s." + name, " AND ");
    // Unlike =, this works for every type, and tells apart all that is stored differently.
    String sameValues =
        "record_image_eq(ROW(%s), ROW(%s))"
            .formatted(
                each(values, name -> "t." + name, ", "), each(values, name -> "s." + name, ", "));
    return SQL.formatted(
        deletes
            .map(
                keys ->
                    "DELETE FROM %s t USING %s s WHERE %s RETURNING 1"
                        .formatted(sqlName, keys, sameKey))
            .orElse("SELECT WHERE false"),
        upserts,
        sqlName,
        values.isEmpty() ? sameKey : sameKey + " AND " + sameValues,
        sqlName,
        TableLayout.sqlNames(columns),
        TableLayout.sqlNames(key),
        TableLayout.sqlNames(key),
        values.isEmpty() ? "NOTHING" : "UPDATE SET " + TableLayout.assignments(values),
        deletes
            .map(
                keys ->
                    "SELECT count(*) FROM %s t JOIN %s s ON %s".formatted(sqlName, keys, sameKey))
            .orElse("0"));
  }

  private static String each(
      List<Match<PostgresType>> matches, UnaryOperator<String> spelling, String separator) {
    return matches.stream().map(Match::sqlName).map(spelling).collect(joining(separator));
  }
}
