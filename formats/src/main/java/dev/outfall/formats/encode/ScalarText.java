package dev.outfall.formats.encode;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import java.time.Duration;
import java.time.LocalDate;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import org.apache.spark.sql.types.DataType;

/**
 * The one spelling of a value that is not nested: exact, and the same in every zone and locale.
 * Times and intervals are ISO 8601, and bytes are Base64.
 */
@FunctionalInterface
public interface ScalarText {
  /**
   * Spells a value that is not null. A STRING gets U+FFFD for bytes that are not UTF-8, so use
   * {@link Utf8Check} first where the text is stored.
   */
  String spell(Values values, int index);

  static ScalarText of(DataType type) {
    return switch (Kind.of(type)) {
      case BOOLEAN -> (values, i) -> Boolean.toString(values.getBoolean(i));
      case BYTE, SHORT, INT, LONG -> (values, i) -> Long.toString(values.getLong(i));
      // The shortest digits that read back exactly, which Java itself prints only from version 19.
      case FLOAT -> (values, i) -> NumberOutput.toString(values.getFloat(i), true);
      case DOUBLE -> (values, i) -> NumberOutput.toString(values.getDouble(i), true);
      case DECIMAL -> (values, i) -> values.getDecimal(i).toPlainString();
      case STRING -> Values::getString;
      case BINARY -> (values, i) -> base64(values.getBytes(i));
      case DATE -> (values, i) -> LocalDate.ofEpochDay(values.getLong(i)).toString();
      case TIMESTAMP -> (values, i) -> IsoTime.spell(values.getLong(i), true);
      case TIMESTAMP_NTZ -> (values, i) -> IsoTime.spell(values.getLong(i), false);
      case YEAR_MONTH_INTERVAL ->
          (values, i) -> Period.ofMonths((int) values.getLong(i)).normalized().toString();
      case DAY_TIME_INTERVAL ->
          (values, i) -> Duration.of(values.getLong(i), ChronoUnit.MICROS).toString();
      case ARRAY, MAP, STRUCT ->
          throw new IllegalArgumentException("Cannot spell a nested type: " + type.sql());
    };
  }

  private static String base64(Bytes bytes) {
    int start = bytes.offset();
    return Base64.getEncoder()
        .encodeToString(Arrays.copyOfRange(bytes.array(), start, start + bytes.length()));
  }
}
