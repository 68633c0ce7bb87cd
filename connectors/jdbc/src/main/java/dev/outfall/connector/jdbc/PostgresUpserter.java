package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;

/**
 * Copies changes to temporary tables, and applies them with one statement. Those tables end with
 * the transaction, so a connection pooler does no harm.
 */
final class PostgresUpserter implements TableWriter {
  /** Rules, identity columns, triggers that merge keys: all but a missing right needs a person. */
  private static final Pattern TABLE_AT_FAULT = Pattern.compile("(?!42501)(42|0A|21)...");

  private final Session session;
  private final String sqlName;
  private final UpsertStatement statement;
  private final boolean takesTurns;
  private final Staging deletes;
  private final Staging upserts;

  /**
   * Takes a match for each of the sink's columns, in order.
   *
   * @param takesTurns whether lanes could wait for each other, although their keys differ
   */
  PostgresUpserter(
      Session session,
      String sqlName,
      List<Match<PostgresType>> columns,
      List<Match<PostgresType>> key,
      boolean takesTurns) {
    this.session = session;
    this.sqlName = sqlName;
    this.statement = new UpsertStatement(sqlName, columns, key);
    this.takesTurns = takesTurns;
    // Beside a bare NULL a domain becomes its base type: a stored key may predate its checks.
    this.deletes =
        new Staging(
            "pg_temp._outfall_deletes",
            key,
            key.stream()
                .map(match -> "coalesce(" + match.sqlName() + ", NULL) AS " + match.sqlName())
                .collect(joining(", ")));
    this.upserts = new Staging("pg_temp._outfall_upserts", columns, TableLayout.sqlNames(columns));
  }

  @Override
  public void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    if (!rows.next()) {
      return;
    }
    boolean hasDeletes = rows.isDelete();
    if (hasDeletes) {
      deletes.reset();
    }
    upserts.reset();
    session.mark();
    Optional<String> refusal;
    try {
      boolean hasUpserts = !hasDeletes || sendDeletes(rows);
      if (hasDeletes && !finishDeletes(hasUpserts)) {
        session.undoToMark();
        return;
      }
      if (hasUpserts) {
        copyUpserts(rows);
      }
      refusal = apply(hasDeletes ? deletes.copy.added() : 0, hasUpserts ? upserts.copy.added() : 0);
    } catch (PSQLException e) {
      if (TABLE_AT_FAULT.matcher(String.valueOf(e.getSQLState())).matches()) {
        throw new RefusedException(
            "cannot upsert into table " + sqlName + ": " + Session.reason(e),
            "change the table so that it takes INSERT ... ON CONFLICT DO UPDATE",
            e);
      }
      refusal = Optional.of(PostgresFaults.blameRow(e));
    }
    if (refusal.isPresent()) {
      session.undoToMark();
      throw RowsRefusedException.undone(refusal.get());
    }
    session.releaseMark();
  }

  /** Sends the deletes from the current row on, and tells whether another row follows them. */
  private boolean sendDeletes(Rows rows) throws SQLException, IOException {
    deletes.copy.start();
    while (rows.isDelete()) {
      try {
        deletes.copy.add(rows.row());
      } catch (UnencodableException neverStored) {
        // The table cannot hold this key, so there is nothing to delete.
      }
      if (!rows.next()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns false if all there is to do is one delete, of a key that its type does not have, such
   * as an unknown enum label. Among other rows such a key fails the write, and halving gets here.
   */
  private boolean finishDeletes(boolean hasUpserts) throws SQLException {
    try {
      deletes.copy.finish();
      return true;
    } catch (PSQLException e) {
      if (hasUpserts || deletes.copy.added() > 1 || !PostgresFaults.isRowAtFault(e)) {
        throw e;
      }
      return false;
    }
  }

  private void copyUpserts(Rows rows) throws SQLException, IOException {
    upserts.copy.start();
    do {
      if (rows.isDelete()) {
        throw new AssertionError("Cannot delete after a shard's other rows");
      }
      try {
        upserts.copy.add(rows.row());
      } catch (UnencodableException e) {
        rows.reject(e.reason());
      }
    } while (rows.next());
    upserts.copy.finish();
  }

  /** Returns why the table did not take all the changes, if it did not. */
  private Optional<String> apply(long deleteCount, long upsertCount) throws SQLException {
    if (takesTurns) {
      PostgresDialect.lock(session, sqlName);
    }
    String sql =
        statement.sql(
            deleteCount == 0 ? Optional.empty() : Optional.of(deletes.relation(deleteCount)),
            upserts.relation(upsertCount));
    return session
        .query(
            row ->
                row.getBoolean(1)
                    ? Optional.of(DELETE_DROPPED)
                    : row.getBoolean(2) ? Optional.of(ROW_DROPPED) : Optional.<String>empty(),
            sql)
        .get(0);
  }

  /** A temporary table with some of the target's columns. */
  private final class Staging {
    private final String name;
    private final String selection;
    private final CopyWriter copy;
    private boolean created;

    Staging(String name, List<Match<PostgresType>> columns, String selection) {
      this.name = name;
      this.selection = selection;
      this.copy = new CopyWriter(session, name, columns);
    }

    /** A new table for each write would keep a lock for each, and halving writes very often. */
    void reset() throws SQLException {
      session.execute(
          created
              ? "TRUNCATE " + name
              : "CREATE TEMPORARY TABLE %s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA"
                  .formatted(name, selection, sqlName));
      created = true;
    }

    /** The limit tells the planner how few rows there are, so that it uses the target's index. */
    String relation(long rows) {
      return "(SELECT * FROM " + name + " LIMIT " + rows + ")";
    }
  }
}
