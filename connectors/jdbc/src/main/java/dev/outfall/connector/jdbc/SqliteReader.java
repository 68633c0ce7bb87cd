package dev.outfall.connector.jdbc;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.SplitReader;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.decode.Notation;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Steps through a table, any of whose values may be of any storage class. */
final class SqliteReader implements SplitReader {
  private final OpenTable table;
  private final List<Match<SqliteType>> columns;
  private final List<ColumnReader> readers;
  private final ResultSet cursor;
  private final int extraCount;
  private long rowsRead;

  /** Also selects the {@code extras}, which are SQL expressions. */
  SqliteReader(
      OpenTable table, String sqlName, List<Match<SqliteType>> columns, List<String> extras)
      throws SQLException {
    this.extraCount = extras.size();
    this.table = table;
    this.columns = columns;
    this.readers =
        columns.stream()
            .map(match -> new ColumnReader(match.input(), match.index(), Notation.STANDARD))
            .toList();
    String selected =
        Stream.concat(columns.stream().map(Match::sqlName), extras.stream())
            .collect(Collectors.joining(", "));
    this.cursor =
        table
            .session()
            .connection()
            .createStatement()
            .executeQuery(
                "SELECT " + (selected.isEmpty() ? "NULL" : selected) + " FROM " + sqlName);
  }

  @Override
  public boolean next(RowBuilder row) throws SQLException, BadRowException {
    if (!cursor.next()) {
      return false;
    }
    rowsRead++;
    for (int i = 0; i < readers.size(); i++) {
      try {
        // The driver tells a value's storage class only by the class of this object.
        Object stored = cursor.getObject(i + 1);
        if (stored != null) {
          readers.get(i).read(stored, row);
        }
      } catch (UnfitValueException e) {
        throw e.inRow(columns.get(i).field(), rowsRead);
      }
    }
    return true;
  }

  @Override
  public void close() throws SQLException {
    table.close();
  }

  /** Returns the current row's extras, each in its storage class. */
  Object[] extras() throws SQLException {
    Object[] values = new Object[extraCount];
    for (int i = 0; i < extraCount; i++) {
      values[i] = cursor.getObject(columns.size() + i + 1);
    }
    return values;
  }

  /** Stops reading, and leaves the table open. */
  void stop() throws SQLException {
    cursor.getStatement().close();
  }
}
