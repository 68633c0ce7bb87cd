package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.SplitReader;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Notation;
import dev.outfall.formats.decode.TextDecoder;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** Steps through a table, any of whose values may be of any storage class. */
final class SqliteReader implements SplitReader {
  private final OpenTable table;
  private final List<Match<SqliteType>> columns;
  private final List<ColumnReader> readers;
  private final ResultSet cursor;
  private long rowsRead;

  SqliteReader(OpenTable table, String sqlName, List<Match<SqliteType>> columns)
      throws SQLException {
    this.table = table;
    this.columns = columns;
    this.readers =
        columns.stream().map(match -> new ColumnReader(match.input(), match.index())).toList();
    String selected = columns.isEmpty() ? "NULL" : TableLayout.sqlNames(columns);
    this.cursor =
        table
            .session()
            .connection()
            .createStatement()
            .executeQuery("SELECT " + selected + " FROM " + sqlName);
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

  private static final class ColumnReader {
    private final DataType wanted;
    private final int index;
    private final Kind kind;
    private final ExactNumbers numbers;
    private final TextDecoder texts;

    ColumnReader(DataType wanted, int index) {
      this.wanted = wanted;
      this.index = index;
      this.kind = Kind.of(wanted);
      this.numbers = new ExactNumbers(wanted);
      this.texts = TextDecoder.of(wanted, Notation.STANDARD);
    }

    void read(Object stored, RowBuilder row) throws UnfitValueException {
      if (stored instanceof Number number) {
        readNumber(number, row);
      } else if (stored instanceof byte[] bytes && kind == Kind.BINARY) {
        row.setBytes(index, bytes);
      } else if (stored instanceof String text && kind != Kind.BINARY) {
        try {
          texts.decode(text, row, index);
        } catch (BadValueException e) {
          throw new UnfitValueException(e);
        }
      } else {
        throw new UnfitValueException(kind == Kind.BINARY ? "text" : "a blob", wanted);
      }
    }

    private void readNumber(Number number, RowBuilder row) throws UnfitValueException {
      double value = number.doubleValue();
      if (kind == Kind.BOOLEAN && (value == 0 || value == 1)) {
        row.setBoolean(index, value == 1);
      } else if (!(number instanceof Double)) {
        numbers.setWhole(row, index, number.longValue());
      } else if (kind == Kind.DECIMAL && Double.isFinite(value)) {
        BigDecimal exact = new BigDecimal(value);
        BigDecimal written = exact.round(SqliteType.DIGITS_OF_A_DOUBLE);
        numbers.setDecimal(row, index, written.doubleValue() == value ? written : exact);
      } else {
        numbers.setFloating(row, index, value);
      }
    }
  }
}
