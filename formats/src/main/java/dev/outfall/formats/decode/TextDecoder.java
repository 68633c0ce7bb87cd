package dev.outfall.formats.decode;

import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import java.util.Base64;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;

/** Turns the text of one value into the value. Make one for each column, for use on one thread. */
@FunctionalInterface
public interface TextDecoder {
  /** Sets a value, which is never null. */
  void decode(String text, RowBuilder row, int index) throws BadValueException;

  /** Decodes a value only to learn whether it can be done. */
  default void check(String text) throws BadValueException {
    decode(text, Discard.ROW, 0);
  }

  /** Returns the decoder of any type. The text of an array, map or struct is its JSON. */
  static TextDecoder of(DataType type, Notation notation) {
    char point = notation.point();
    return switch (Kind.of(type)) {
      case STRING -> (text, row, index) -> row.setString(index, text);
      case BOOLEAN -> (text, row, index) -> row.setBoolean(index, truth(text));
      case BINARY -> (text, row, index) -> row.setBytes(index, base64(text));
      case BYTE, SHORT, INT, LONG -> new NumberText(type, point)::whole;
      case FLOAT, DOUBLE -> new NumberText(type, point)::floating;
      case DECIMAL -> new NumberText(type, point)::decimal;
      case DATE, TIMESTAMP, TIMESTAMP_NTZ -> new TimeText(type, notation);
      case YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> new IntervalText(type);
      case ARRAY, MAP, STRUCT ->
          new JsonDecoders(Columns.Basis.DECLARED, notation, new NotationWatch()).ofText(type);
    };
  }

  /** Takes the words that Spark's CAST takes. */
  private static boolean truth(String text) throws BadValueException {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw BadValueException.of(text, "is neither true nor false", null);
    };
  }

  private static byte[] base64(String text) throws BadValueException {
    try {
      return Base64.getDecoder().decode(text.strip());
    } catch (IllegalArgumentException e) {
      throw BadValueException.of(text, "is not Base64", null);
    }
  }
}
