package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Optional;

/** Reads the {@code start_at} option. */
final class StartAt {
  private StartAt() {}

  /**
   * Returns the start that a text names, if it names one.
   *
   * @param zone of a time that has none
   */
  static Optional<Start> parse(String written, ZoneId zone) {
    String text = written.strip();
    if (text.equalsIgnoreCase("earliest")) {
      return Optional.of(new Start.Snapshot());
    }
    if (text.equalsIgnoreCase("latest")) {
      return Optional.of((Start.Chosen) (history, latest) -> latest);
    }
    if (text.matches("\\d{1,18}")) {
      return Optional.of(new Version(Long.parseLong(text)));
    }
    try {
      String time = text.matches("\\d{4}-\\d\\d-\\d\\d") ? text + "T00:00" : text.replace(' ', 'T');
      return Optional.of(
          new Time(
              ZonedDateTime.parse(time, DateTimeFormatter.ISO_DATE_TIME.withZone(zone))
                  .toInstant()));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  record Version(long first) implements Start.Chosen {
    @Override
    public long lastSkipped(TableHistory history, long latest) throws IOException {
      if (first > latest + 1) {
        throw new RefusedException(
            "start_at names version " + first + ", which " + label(history) + " has not reached",
            "name a version up to " + (latest + 1));
      }
      if (first <= latest && LogEntry.read(history.root(), first).isEmpty()) {
        throw tooEarly(history, "version " + first);
      }
      return first - 1;
    }
  }

  record Time(Instant first) implements Start.Chosen {
    @Override
    public long lastSkipped(TableHistory history, long latest) throws IOException {
      if (first.isAfter(Instant.now())) {
        throw new RefusedException("start_at " + first + " is in the future", "write latest");
      }
      for (long version = latest; version >= 0; version--) {
        LogEntry entry =
            LogEntry.read(history.root(), version)
                .orElseThrow(() -> tooEarly(history, first.toString()));
        if (entry.time().isBefore(first)) {
          return version;
        }
      }
      return -1;
    }
  }

  private static RefusedException tooEarly(TableHistory history, String start) {
    return new RefusedException(
        "the log of " + label(history) + " no longer reaches back to " + start,
        "start later, or at earliest to read all that the table holds");
  }

  private static String label(TableHistory history) {
    return "the table " + history.root().label();
  }
}
