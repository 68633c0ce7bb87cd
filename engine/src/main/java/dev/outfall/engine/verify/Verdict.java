package dev.outfall.engine.verify;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a destination compares with what was delivered to it.
 *
 * @param expected the rows that were committed
 * @param found the rows that were read back, if they could be
 * @param missing committed rows that are not there; null if that cannot be told
 * @param unexpected rows that are there and were not committed; null if that cannot be told
 * @param detail why the verdict is unknown, or what else there is to say
 * @param outage whether the verdict is unknown because the destination failed
 */
public record Verdict(
    String name,
    Result verdict,
    long expected,
    @Nullable Long found,
    @Nullable Long missing,
    @Nullable Long unexpected,
    List<String> missingRows,
    List<String> unexpectedRows,
    @Nullable String detail,
    boolean outage) {
  /** The answer in a word. */
  public enum Result {
    OK,
    DIFFERS,
    UNKNOWN;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Verdict ok(String name, long rows, @Nullable String detail) {
    return new Verdict(name, Result.OK, rows, rows, 0L, 0L, List.of(), List.of(), detail, false);
  }

  static Verdict unknown(String name, long expected, String why, boolean outage) {
    return new Verdict(
        name, Result.UNKNOWN, expected, null, null, null, List.of(), List.of(), why, outage);
  }
}
