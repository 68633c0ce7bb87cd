package dev.outfall.connector.jdbc;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.RowsRefusedException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * An overwrite's deferrable constraints are judged on the whole result. One that fails is checked
 * at each write from then on, so that halving finds its rows.
 */
final class PostgresRefill implements Refill {
  private static final String DEFERRED_TRIGGERS =
      """
      SELECT connamespace::regnamespace || '.' || quote_ident(conname) FROM pg_constraint
      WHERE conrelid = ?::text::regclass AND contype = 't' AND condeferrable
      """;

  private final Session session;
  private final String sqlName;
  private final TableWriter appender;
  private final List<SelfReference> selfReferences;
  private final List<Orphans> orphans = new ArrayList<>();

  /** The values of a foreign key to which the whole result gave no parent. */
  private record Orphans(SelfReference key, List<String> values, String reason) {}

  /** Takes a table that was just emptied, with its constraints deferred. */
  PostgresRefill(Session session, String sqlName, TableWriter appender) throws SQLException {
    this.session = session;
    this.sqlName = sqlName;
    this.appender = appender;
    this.selfReferences = SelfReference.of(session, sqlName);
    session.execute("SAVEPOINT emptied");
  }

  @Override
  public void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    session.mark();
    try {
      appender.write(rows);
      for (Orphans known : orphans) {
        if (known.key().holdsAny(session, known.values())) {
          throw RowsRefusedException.undone(known.reason());
        }
      }
    } catch (RowsRefusedException refusal) {
      session.undoToMark();
      refuseEarlyVerdict(refusal.reason());
      throw refusal;
    }
    session.releaseMark();
  }

  @Override
  public void check() throws SQLException, RowsRefusedException {
    session.mark();
    try {
      session.executeOnWholeTable("SET CONSTRAINTS ALL IMMEDIATE");
    } catch (PSQLException e) {
      String reason = PostgresFaults.blameRow(e);
      session.undoToMark();
      startAgain(requireNonNull(e.getServerErrorMessage()), reason);
      throw RowsRefusedException.undone(reason);
    }
    session.releaseMark();
  }

  private void startAgain(ServerErrorMessage error, String reason) throws SQLException {
    for (SelfReference key : selfReferences) {
      // Checked at once, it would also refuse a row whose parent is yet to come.
      if (key.name().equals(error.getConstraint())) {
        orphans.add(new Orphans(key, key.orphans(session), key.whyRefused()));
        session.execute("ROLLBACK TO emptied");
        return;
      }
    }
    session.execute("ROLLBACK TO emptied");
    List<String> broken =
        error.getSchema() == null || error.getConstraint() == null
            ? session.texts(DEFERRED_TRIGGERS, sqlName)
            : List.of(
                Identifier.quote(error.getSchema())
                    + "."
                    + Identifier.quote(error.getConstraint()));
    try {
      for (String constraint : broken) {
        session.executeOnWholeTable("SET CONSTRAINTS " + constraint + " IMMEDIATE");
      }
    } catch (PSQLException e) {
      // The table is empty, so what the constraint misses is an old row.
      if (PostgresFaults.isRowAtFault(e)) {
        throw keepsOldRows(reason, "change the constraint, or the rows that it binds");
      }
      throw e;
    }
    session.execute("SAVEPOINT emptied");
  }

  /** A foreign key that cannot wait may refuse a good row, whose parent is in a later shard. */
  private void refuseEarlyVerdict(String reason) {
    for (SelfReference key : selfReferences) {
      if (!key.deferrable() && reason.contains(key.name())) {
        throw keepsOldRows(
            reason,
            "rows come in any order, so run: ALTER TABLE %s ALTER CONSTRAINT %s DEFERRABLE"
                .formatted(sqlName, Identifier.quote(key.name())));
      }
    }
  }

  private RefusedException keepsOldRows(String reason, String hint) {
    return new RefusedException("table " + sqlName + " keeps its old rows: " + reason, hint);
  }
}
