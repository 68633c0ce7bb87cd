package dev.outfall.connector.datagen;

import static java.time.ZoneOffset.UTC;

import dev.outfall.api.row.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/**
 * A type whose values can be counted off as whole numbers, which is what sequences and bounds need.
 *
 * @param values makes the value at a point of the line
 * @param parser finds the point of a value that a user wrote
 * @param limits the points that the type can hold
 * @param usual where random values lie by default; a sequence starts at the low end
 * @param step how far a sequence moves for each row
 * @param example a value, for messages
 */
record NumberLine(
    Generator values,
    ToLongFunction<String> parser,
    Range limits,
    Range usual,
    long step,
    String example) {
  /** Both ends are included. */
  record Range(long low, long high) {
    static Range around0(long high) {
      return new Range(-high - 1, high);
    }
  }

  private static final Generator STORED = (row, index, point) -> row.setLong(index, point);
  private static final long MILLION = 1_000_000;
  private static final long DAY_MICROS = 86_400 * MILLION;
  private static final int LONG_DIGITS = 18;

  /** The decimal places of floats, and at most of decimals too long for a {@code long}. */
  private static final int PLACES = 6;

  private static final Range ALL_DAYS = years(1, 9999, 1);
  private static final Range ALL_MICROS = years(1, 9999, DAY_MICROS);

  /**
   * Returns a type's line, if it has one.
   *
   * @param zone of times that are written without one
   */
  static Optional<NumberLine> of(DataType type, ZoneId zone) {
    return Optional.ofNullable(
        switch (Kind.of(type)) {
          case BYTE -> number(STORED, 0, Range.around0(Byte.MAX_VALUE));
          case SHORT -> number(STORED, 0, Range.around0(Short.MAX_VALUE));
          case INT -> number(STORED, 0, Range.around0(Integer.MAX_VALUE));
          case LONG -> number(STORED, 0, Range.around0(Long.MAX_VALUE));
          case STRING ->
              number(
                  (row, index, point) -> row.setString(index, Long.toString(point)),
                  0,
                  Range.around0(Long.MAX_VALUE));
          case FLOAT, DOUBLE ->
              number(
                  (row, index, point) -> row.setDouble(index, point / (double) MILLION),
                  PLACES,
                  Range.around0(Long.MAX_VALUE));
          case DECIMAL -> decimal((DecimalType) type);
          case DATE ->
              new NumberLine(
                  STORED,
                  text -> LocalDate.parse(text).toEpochDay(),
                  ALL_DAYS,
                  years(2024, 2024, 1),
                  1,
                  "2024-03-31");
          case TIMESTAMP -> time(DateTimeFormatter.ISO_DATE_TIME.withZone(zone));
          case TIMESTAMP_NTZ -> time(DateTimeFormatter.ISO_LOCAL_DATE_TIME.withZone(UTC));
          case YEAR_MONTH_INTERVAL -> months((YearMonthIntervalType) type);
          case DAY_TIME_INTERVAL -> duration((DayTimeIntervalType) type);
          case BOOLEAN, BINARY, ARRAY, MAP, STRUCT -> null;
        });
  }

  /** Returns the point of a value that a user wrote, if the line has it. */
  OptionalLong parse(String text) {
    try {
      long point = parser.applyAsLong(text.strip());
      return point < limits.low() || point > limits.high()
          ? OptionalLong.empty()
          : OptionalLong.of(point);
    } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
      return OptionalLong.empty();
    }
  }

  private static NumberLine number(Generator values, int places, Range limits) {
    long one = tenTo(places);
    long usualHigh = limits.high() / one < MILLION ? limits.high() : MILLION * one;
    return new NumberLine(
        values,
        text -> new BigDecimal(text).scaleByPowerOfTen(places).longValueExact(),
        limits,
        new Range(0, usualHigh),
        one,
        places == 0 ? "1" : "0.5");
  }

  private static NumberLine decimal(DecimalType type) {
    if (type.precision() <= LONG_DIGITS) {
      long most = tenTo(type.precision()) - 1;
      return number(STORED, type.scale(), new Range(-most, most));
    }
    int places = Math.min(type.scale(), PLACES);
    long most = tenTo(Math.min(LONG_DIGITS, type.precision() - type.scale() + places)) - 1;
    return number(
        (row, index, point) -> row.setDecimal(index, BigDecimal.valueOf(point, places)),
        places,
        new Range(-most, most));
  }

  private static NumberLine time(DateTimeFormatter format) {
    return new NumberLine(
        STORED,
        text -> {
          String iso = text.contains(":") ? text.replace(' ', 'T') : text + "T00:00";
          return micros(Duration.between(Instant.EPOCH, ZonedDateTime.parse(iso, format)));
        },
        ALL_MICROS,
        years(2024, 2024, DAY_MICROS),
        MILLION,
        "2024-03-31 02:30:00");
  }

  /** Counts in the type's last field, since an INTERVAL YEAR cannot hold a month. */
  private static NumberLine months(YearMonthIntervalType type) {
    long unit = type.endField() == YearMonthIntervalType.YEAR() ? 12 : 1;
    ToLongFunction<String> months =
        text -> {
          Period period = Period.parse(text);
          if (!period.withYears(0).withMonths(0).isZero()) {
            throw new DateTimeException("Cannot count days as months: " + period);
          }
          return period.toTotalMonths();
        };
    return interval(months, unit, Integer.MAX_VALUE, 1, "P2Y");
  }

  private static NumberLine duration(DayTimeIntervalType type) {
    long unit = List.of(DAY_MICROS, 3600 * MILLION, 60 * MILLION, 1L).get(type.endField());
    return interval(
        text -> micros(Duration.parse(text)), unit, Long.MAX_VALUE, unit == 1 ? MILLION : 1, "P2D");
  }

  private static NumberLine interval(
      ToLongFunction<String> parser, long unit, long most, long step, String example) {
    return new NumberLine(
        (row, index, point) -> row.setLong(index, point * unit),
        text -> divideExactly(parser.applyAsLong(text), unit),
        new Range(-most / unit, most / unit),
        new Range(0, 100 * step),
        step,
        example);
  }

  private static Range years(int first, int last, long pointsInDay) {
    return new Range(
        LocalDate.of(first, 1, 1).toEpochDay() * pointsInDay,
        LocalDate.of(last + 1, 1, 1).toEpochDay() * pointsInDay - 1);
  }

  private static long micros(Duration duration) {
    return Math.addExact(
        Math.multiplyExact(duration.toSeconds(), MILLION),
        divideExactly(duration.toNanosPart(), 1000));
  }

  private static long divideExactly(long value, long unit) {
    if (value % unit != 0) {
      throw new ArithmeticException("Cannot divide exactly: " + value);
    }
    return value / unit;
  }

  private static long tenTo(int power) {
    return BigInteger.TEN.pow(power).longValueExact();
  }
}
