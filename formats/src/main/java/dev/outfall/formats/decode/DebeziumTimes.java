package dev.outfall.formats.decode;

import dev.outfall.api.row.Kind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's counts of days and of fractions of a second into ISO 8601. */
final class DebeziumTimes {
  /** How a number stands for a time. */
  @FunctionalInterface
  interface Count {
    String toText(long count) throws BadValueException;
  }

  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
  private static final int LAST_YEAR = 9999;
  private static final Pattern NAME =
      Pattern.compile(
          "(?:io\\.debezium\\.time|org\\.apache\\.kafka\\.connect\\.data)\\."
              + "(Micro|Nano|)(Date|Timestamp|Time|Duration)");

  private DebeziumTimes() {}

  /** Returns how to read the numbers of a schema's name for a kind of column, if they are times. */
  static Optional<Count> named(String schemaName, Kind kind) {
    Matcher name = NAME.matcher(schemaName);
    if (!name.matches()) {
      return Optional.empty();
    }
    ChronoUnit unit =
        switch (name.group(1)) {
          case "Micro" -> ChronoUnit.MICROS;
          case "Nano" -> ChronoUnit.NANOS;
          default -> ChronoUnit.MILLIS;
        };
    return Optional.of(
        switch (name.group(2)) {
          case "Date" -> date();
          case "Timestamp" -> timestamp(unit);
          case "Time" -> kind == Kind.STRING ? clock(unit) : duration(unit);
          default -> duration(unit);
        });
  }

  /** Returns how to read numbers that no schema explains, for a column that holds times. */
  static Count unnamed(Kind kind, @Nullable ChronoUnit unit) {
    if (kind == Kind.DATE) {
      return date();
    } else if (unit != null) {
      return kind == Kind.DAY_TIME_INTERVAL ? duration(unit) : timestamp(unit);
    }
    return count -> {
      throw new BadValueException(
          "the event does not say in which unit " + count + " is",
          "set time_unit, or time_unit.COLUMN, to 'millis', 'micros' or 'nanos'; or set the"
              + " connector's value.converter.schemas.enable to true");
    };
  }

  private static Count date() {
    return days -> sinceEpoch(days, ChronoUnit.DAYS).toLocalDate().toString();
  }

  /** Debezium counts such a time on a clock with no zone. */
  private static Count timestamp(ChronoUnit unit) {
    return count -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(sinceEpoch(count, unit));
  }

  private static Count duration(ChronoUnit unit) {
    return count -> Duration.of(count, unit).toString();
  }

  /** MySQL's TIME may be negative, or longer than a day. */
  private static Count clock(ChronoUnit unit) {
    return count -> {
      Duration time = Duration.of(count, unit).abs();
      String fraction =
          BigDecimal.valueOf(time.toNanosPart(), 9).stripTrailingZeros().toPlainString();
      return String.format(
          Locale.ROOT,
          "%s%02d:%02d:%02d%s",
          count < 0 ? "-" : "",
          time.toHours(),
          time.toMinutesPart(),
          time.toSecondsPart(),
          fraction.substring(1));
    };
  }

  /** A wrong unit, and the numbers that stand for PostgreSQL's infinity, lie far past any date. */
  private static LocalDateTime sinceEpoch(long count, ChronoUnit unit) throws BadValueException {
    try {
      LocalDateTime time = EPOCH.plus(count, unit);
      if (Math.abs(time.getYear()) <= LAST_YEAR) {
        return time;
      }
    } catch (DateTimeException | ArithmeticException e) {
      // It is out of range all the more.
    }
    throw new BadValueException(
        count + " " + unit.toString().toLowerCase(Locale.ROOT) + " from 1970 is out of range",
        "check the column's type and time_unit; to keep the number, as for PostgreSQL's infinity,"
            + " declare the column as BIGINT");
  }
}
