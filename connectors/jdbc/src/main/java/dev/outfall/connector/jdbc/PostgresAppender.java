package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.encode.Utf8Check;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;
import org.postgresql.util.PSQLException;

/** Copies rows straight into their table. */
final class PostgresAppender implements TableWriter {
  /** Finds a bad row before the server does. */
  private interface Check {
    void check(Values row) throws UnencodableException;
  }

  private final Session session;
  private final String sqlName;
  private final List<Match<PostgresType>> columns;
  private final CopyWriter copy;

  /** Takes a match for each of the sink's columns, in order. */
  PostgresAppender(Session session, String sqlName, List<Match<PostgresType>> columns) {
    this.session = session;
    this.sqlName = sqlName;
    this.columns = columns;
    this.copy = new CopyWriter(session, sqlName, columns);
  }

  @Override
  public void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    session.mark();
    Optional<String> refusal = copy(rows, row -> {});
    if (refusal.isPresent()) {
      session.undoToMark();
      throw RowsRefusedException.undone(refusal.get());
    }
    session.releaseMark();
  }

  /**
   * Writes rows that can be read only once. The server's verdict comes after the cursor has moved
   * on, so as much as possible is checked here.
   *
   * @param notNull the table's columns that are sure to refuse a null
   */
  void stage(StructType input, List<String> notNull, Rows rows) throws SQLException, IOException {
    Utf8Check utf8 = new Utf8Check(Selection.all(input));
    List<Match<PostgresType>> required =
        columns.stream().filter(match -> notNull.contains(match.column().name())).toList();
    Check check =
        row -> {
          utf8.check(row);
          for (Match<PostgresType> match : required) {
            if (row.isNull(match.index())) {
              throw new UnencodableException(
                  match.field().name(), "is null, but the table's column is NOT NULL");
            }
          }
        };
    Optional<String> refusal = copy(rows, check);
    if (refusal.isPresent()) {
      throw Refusals.cannotOverwrite(sqlName, refusal.get());
    }
  }

  /** Returns why the table did not take all the rows, if it did not. */
  private Optional<String> copy(Rows rows, Check check) throws SQLException, IOException {
    try {
      copy.start();
      while (rows.next()) {
        try {
          check.check(rows.row());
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
