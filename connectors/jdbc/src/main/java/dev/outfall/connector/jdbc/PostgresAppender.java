package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.postgresql.util.PSQLException;

/** Copies rows straight into their table. */
final class PostgresAppender implements TableWriter {

  private final Session session;

  private final CopyWriter copy;

  /** Takes a match for each of the sink's columns, in order. */
  PostgresAppender(Session session, String sqlName, List<Match<PostgresType>> columns) {
    this.session = session;

    this.copy = new CopyWriter(session, sqlName, columns);
  }

  @Override
  public void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    session.mark();
    Optional<String> refusal = copy(rows);
    if (refusal.isPresent()) {
      session.undoToMark();
      throw RowsRefusedException.undone(refusal.get());
    }
    session.releaseMark();
  }

  /** Returns why the table did not take all the rows, if it did not. */
  private Optional<String> copy(Rows rows) throws SQLException, IOException {
    try {
      copy.start();
      while (rows.next()) {
        try {

          copy.add(rows.row());
        } catch (UnencodableException e) {
          rows.reject(e.reason());
        }
      }
      return copy.finish() == copy.added() ? Optional.empty() : Optional.of(ROW_DROPPED);
    } catch (PSQLException e) {
      return Optional.of(PostgresFaults.blameRow(e));
    }
  }
}
