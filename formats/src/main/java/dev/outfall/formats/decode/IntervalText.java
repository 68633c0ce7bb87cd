package dev.outfall.formats.decode;

import dev.outfall.api.row.RowBuilder;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Period;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** Reads intervals in ISO 8601, such as P1Y2M or PT36H. */
final class IntervalText implements TextDecoder {
  private final DataType type;

  IntervalText(DataType type) {
    this.type = type;
  }

  @Override
  public void decode(String text, RowBuilder row, int index) throws BadValueException {
    try {
      row.setLong(index, type instanceof YearMonthIntervalType ? months(text) : micros(text));
    } catch (DateTimeException | ArithmeticException e) {
      throw BadValueException.of(
          text, "is not a valid " + type.sql(), "write it in ISO 8601, such as P1Y2M or PT1H30M");
    }
  }

  private static long months(String text) throws BadValueException {
    Period period = Period.parse(text.strip());
    if (!period.withYears(0).withMonths(0).isZero()) {
      throw BadValueException.of(text, "has days, which an interval of months cannot keep", null);
    }
    return Math.toIntExact(period.toTotalMonths());
  }

  private static long micros(String text) throws BadValueException {
    Duration duration = Duration.parse(text.strip());
    return TimeText.micros(text, duration.getSeconds(), duration.getNano());
  }
}
