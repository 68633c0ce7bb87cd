package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.encode.Utf8Check;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.sqlite.SQLiteErrorCode;

/** Inserts rows one by one, and tells a row that is refused from a database that fails. */
final class SqliteWriter {
  private static final Set<Integer> ROW_AT_FAULT =
      Set.of(
          SQLiteErrorCode.SQLITE_CONSTRAINT.code,
          SQLiteErrorCode.SQLITE_MISMATCH.code,
          SQLiteErrorCode.SQLITE_TOOBIG.code);

  /** The driver puts a code's name and meaning before SQLite's own message. */
  private static final Pattern DRIVER_WRAPPING = Pattern.compile("(?s)\\[\\w+] [^(]*\\((.*)\\)");

  private final Session session;
  private final String sql;
  private final List<Match<SqliteType>> columns;
  private final SqliteBinder[] binders;
  private final Utf8Check utf8;

  /**
   * Takes a match for each of the sink's columns, in order.
   *
   * @param insert the statement up to its list of columns
   */
  SqliteWriter(Session session, String insert, List<Match<SqliteType>> columns) {
    this.session = session;
    this.sql =
        insert
            + " ("
            + TableLayout.sqlNames(columns)
            + ") VALUES (?"
            + ", ?".repeat(columns.size() - 1)
            + ")";
    this.columns = columns;
    this.utf8 =
        new Utf8Check(
            Selection.all(
                new StructType(columns.stream().map(Match::field).toArray(StructField[]::new))));
    this.binders =
        columns.stream()
            .map(
                match ->
                    SqliteBinder.of(match.field().name(), match.input(), match.column().type()))
            .toArray(SqliteBinder[]::new);
  }

  void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    session.execute("SAVEPOINT outfall");
    try (PreparedStatement insert = session.connection().prepareStatement(sql)) {
      while (rows.next()) {
        if (bind(rows, insert) && insert.executeUpdate() != 1) {
          throw undo(rows, "a trigger on the table dropped the row");
        }
      }
    } catch (SQLException e) {
      if (ROW_AT_FAULT.contains(e.getErrorCode())) {
        throw undo(
            rows, DRIVER_WRAPPING.matcher(String.valueOf(e.getMessage())).replaceFirst("$1"));
      }
      throw e;
    }
    session.execute("RELEASE outfall");
  }

  private boolean bind(Rows rows, PreparedStatement insert) throws SQLException, IOException {
    Values row = rows.row();
    try {
      utf8.check(row);
      for (int i = 0; i < binders.length; i++) {
        if (!row.isNull(i)) {
          binders[i].bind(row, i, insert);
        } else if (columns.get(i).column().type().isRowId()) {
          throw new UnencodableException(
              columns.get(i).field().name(), "is null, which an INTEGER PRIMARY KEY cannot hold");
        } else {
          insert.setNull(i + 1, Types.NULL);
        }
      }
      return true;
    } catch (UnencodableException e) {
      rows.reject(e.reason());
      return false;
    }
  }

  private RowsRefusedException undo(Rows rows, String reason) {
    try {
      session.execute("ROLLBACK TO outfall");
      session.execute("RELEASE outfall");
      return RowsRefusedException.undone(reason);
    } catch (SQLException savepointIsGone) {
      // A trigger's RAISE(ROLLBACK) ends the whole transaction.
      return RowsRefusedException.abortedBy(rows.ordinal(), reason);
    }
  }
}
