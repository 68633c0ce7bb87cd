package dev.outfall.connector.jdbc;

import java.sql.SQLException;
import java.util.List;

/**
 * A foreign key from a PostgreSQL table to itself.
 *
 * @param child its columns, as SQL over the alias {@code c}
 * @param parent the columns that it points at, over the alias {@code p}
 */
record SelfReference(String table, String name, boolean deferrable, String child, String parent) {
  private static final String ALL =
      """
      SELECT conname, condeferrable,
        string_agg('c.' || quote_ident(c.attname), ', ' ORDER BY place),
        string_agg('p.' || quote_ident(p.attname), ', ' ORDER BY place)
      FROM pg_constraint, unnest(conkey, confkey) WITH ORDINALITY pair (child, parent, place),
        pg_attribute c, pg_attribute p
      WHERE conrelid = ?::text::regclass AND confrelid = conrelid
        AND (c.attrelid, c.attnum, p.attrelid, p.attnum) = (conrelid, child, conrelid, parent)
      GROUP BY 1, 2
      """;

  static List<SelfReference> of(Session session, String table) throws SQLException {
    return session.query(
        row ->
            new SelfReference(
                table, row.getString(1), row.getBoolean(2), row.getString(3), row.getString(4)),
        ALL,
        table);
  }

  /** Returns, as text, each value of the key that has no parent. */
  List<String> orphans(Session session) throws SQLException {
    return session.texts(
        """
        SELECT DISTINCT ROW(%2$s)::text FROM %1$s c
        WHERE ROW(%2$s) IS NOT NULL AND NOT EXISTS (SELECT FROM %1$s p WHERE (%3$s) = (%2$s))
        """
            .formatted(table, child, parent));
  }

  /** Tells whether a row has one of the values that {@link #orphans} gave. */
  boolean holdsAny(Session session, List<String> values) throws SQLException {
    return !session
        .texts(
            "SELECT 1 FROM %s c WHERE ROW(%s)::text = ANY (?) LIMIT 1".formatted(table, child),
            session.connection().createArrayOf("text", values.toArray()))
        .isEmpty();
  }

  String whyRefused() {
    return "the row that it points at, through the foreign key \"" + name + "\", is missing";
  }
}
