package dev.outfall.connector.jdbc;

import dev.outfall.api.sink.Redirection;
import dev.outfall.api.sink.Scratch;
import java.util.List;
import java.util.Map;

/** Points a sink at a table that has a table of receipts to itself. */
final class ScratchTable {
  private ScratchTable() {}

  /** Uses a file of its own in place of a SQLite database, and a schema of its own on a server. */
  static Redirection in(Dialect dialect, Scratch scratch) {
    if (dialect instanceof SqliteDialect) {
      return Redirection.local(
          Map.of(
              DatabaseOptions.URL, SqliteDialect.PREFIX + scratch.folder().resolve("scratch.db")));
    }
    String table = scratch.name() + ".scratch";
    return new Redirection(
        Map.of(JdbcConnector.TABLE, table),
        List.of(
            new Redirection.Remains(
                "schema " + scratch.name() + " in " + dialect.database(),
                () -> {
                  // The lock also waits for a killed writer's session that is still creating the
                  // schema.
                  try (OpenTable open = dialect.lockSchema(TableName.parse(table))) {
                    open.session()
                        .execute(
                            "DROP SCHEMA IF EXISTS "
                                + Identifier.quote(scratch.name())
                                + " CASCADE");
                    open.commit();
                  }
                })));
  }
}
