package dev.outfall.engine.verify;

import dev.outfall.api.run.SinkVerdict;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a destination compares with what was delivered to it.
 *
 * @param expected the rows that it should hold
 * @param found the rows that were read back, if they could be
 * @param missing committed rows that are not there; null if that cannot be told
 * @param unexpected rows that are there and were not committed; null if that cannot be told
 * @param changed the keys that have a row of each kind; null if that cannot be told
 * @param missingRows examples of the missing rows that are not changed ones, as JSON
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
    @Nullable Long changed,
    List<String> missingRows,
    List<String> unexpectedRows,
    List<Change> changedRows,
    @Nullable String detail,
    boolean outage)
    implements SinkVerdict {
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

  /**
   * One key's row, as JSON.
   *
   * @param delivered null if only its hash is left
   */
  public record Change(@Nullable String delivered, String found) {}

  @Override
  public boolean agrees() {
    return verdict == Result.OK;
  }

  @Override
  public boolean differs() {
    return verdict == Result.DIFFERS;
  }

  static Verdict ok(String name, long rows, @Nullable String detail) {
    return new Verdict(
        name, Result.OK, rows, rows, 0L, 0L, 0L, List.of(), List.of(), List.of(), detail, false);
  }

  static Verdict unknown(String name, long expected, String why, boolean outage) {
    return new Verdict(
        name,
        Result.UNKNOWN,
        expected,
        null,
        null,
        null,
        null,
        List.of(),
        List.of(),
        List.of(),
        why,
        outage);
  }

  static Verdict differs(String name, long found, Difference difference) {
    boolean exact = difference.isExact();
    long missing = difference.missingCount();
    long changed = difference.changedCount();
    List<String> missingRows = difference.missingSamples();
    String detail =
        !exact
            ? "the digests differ"
                + (missing == 0
                    ? "; the rows"
                    : ", and at least " + missing + " rows are missing; the others")
                + " cannot be named, since their batches are no longer kept"
            : missingRows.isEmpty() && missing > changed
                ? "only the hashes of the missing rows are left"
                : null;
    return new Verdict(
        name,
        Result.DIFFERS,
        difference.expectedCount(),
        found,
        exact ? Long.valueOf(missing) : null,
        exact ? Long.valueOf(difference.unexpectedCount()) : null,
        exact ? Long.valueOf(changed) : null,
        missingRows,
        difference.unexpectedSamples(),
        changed == 0 ? List.of() : difference.changedSamples(),
        detail,
        false);
  }
}
