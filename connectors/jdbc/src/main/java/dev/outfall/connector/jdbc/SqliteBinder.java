package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.connector.jdbc.SqliteType.Affinity;
import dev.outfall.formats.encode.JsonValueEncoder;
import dev.outfall.formats.encode.ScalarText;
import dev.outfall.formats.encode.UnencodableException;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;

/** Gives one column's values to SQLite in a form that the column's affinity will not change. */
@FunctionalInterface
interface SqliteBinder {
  /** Binds a value that is not null to the parameter of its column. */
  void bind(Values row, int index, PreparedStatement insert)
      throws SQLException, UnencodableException;

  /** Returns the binder for a column that {@link SqliteType#suits} the input. */
  static SqliteBinder of(String column, DataType input, SqliteType type) {
    return switch (Kind.of(input)) {
      case BOOLEAN -> (row, i, insert) -> insert.setInt(i + 1, row.getBoolean(i) ? 1 : 0);
      case BYTE, SHORT, INT, LONG ->
          (row, i, insert) -> {
            if (type.affinity() == Affinity.REAL && !ExactNumbers.fitsDouble(row.getLong(i))) {
              throw rounded(column, row.getLong(i));
            }
            insert.setLong(i + 1, row.getLong(i));
          };
      case FLOAT, DOUBLE ->
          (row, i, insert) -> {
            // As a number, it would be stored as NULL.
            if (Double.isNaN(row.getDouble(i))) {
              insert.setString(i + 1, "NaN");
            } else {
              insert.setDouble(i + 1, row.getDouble(i));
            }
          };
      case DECIMAL -> type.keepsText() ? spelled(input) : decimalAsNumber(column, type);
      case STRING -> type.keepsText() ? spelled(input) : textUnlessNumeric(column);
      case BINARY ->
          (row, i, insert) -> {
            Bytes bytes = row.getBytes(i);
            insert.setBytes(
                i + 1,
                Arrays.copyOfRange(bytes.array(), bytes.offset(), bytes.offset() + bytes.length()));
          };
      case DATE, TIMESTAMP, TIMESTAMP_NTZ, YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> spelled(input);
      case ARRAY, MAP, STRUCT -> {
        JsonValueEncoder encoder = new JsonValueEncoder(column, input);
        yield (row, i, insert) -> {
          Bytes json = encoder.encode(row, i);
          insert.setString(i + 1, new String(json.array(), json.offset(), json.length(), UTF_8));
        };
      }
    };
  }

  /** Returns a binder under which a key stays the same when its decimal type gains digits. */
  static SqliteBinder ofKey(String column, DataType input, SqliteType type) {
    return Kind.of(input) == Kind.DECIMAL && type.keepsText()
        ? (row, i, insert) ->
            insert.setString(i + 1, row.getDecimal(i).stripTrailingZeros().toPlainString())
        : of(column, input, type);
  }

  private static SqliteBinder spelled(DataType input) {
    ScalarText text = ScalarText.of(input);
    return (row, index, insert) -> insert.setString(index + 1, text.spell(row, index));
  }

  private static SqliteBinder decimalAsNumber(String column, SqliteType type) {
    return (row, index, insert) -> {
      BigDecimal value = row.getDecimal(index).stripTrailingZeros();
      if (type.affinity() != Affinity.REAL
          && value.scale() <= 0
          && value.toBigInteger().bitLength() < Long.SIZE) {
        insert.setLong(index + 1, value.longValue());
      } else if (value.precision() <= SqliteType.DIGITS_OF_A_DOUBLE.getPrecision()) {
        insert.setDouble(index + 1, value.doubleValue());
      } else {
        throw rounded(column, value.toPlainString());
      }
    };
  }

  private static SqliteBinder textUnlessNumeric(String column) {
    // SQLite's parser of numbers may stop at a NUL character, as at the end of the text.
    Matcher number =
        Pattern.compile("(?s)\\s*+[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?\\s*+(\\x00.*)?")
            .matcher("");
    return (row, index, insert) -> {
      String text = row.getString(index);
      if (number.reset(text).matches()) {
        throw new UnencodableException(
            column, "holds text that SQLite would turn into a number; declare the column as TEXT");
      }
      insert.setString(index + 1, text);
    };
  }

  private static UnencodableException rounded(String column, Object value) {
    return new UnencodableException(
        column, "holds " + value + ", which SQLite would round; declare the column as TEXT");
  }
}
