package dev.outfall.engine.drill;

import dev.outfall.api.sink.Guarantee;
import dev.outfall.engine.plan.PlannedSink;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a drill found out about one sink. A count is null if it is not known.
 *
 * @param kills how many found it at one of its steps
 * @param lost rows that should be there, and are not
 * @param repeated further copies of rows that should be there
 * @param unexpected rows that should not be there at all, as is a row whose values changed
 * @param detail why it was skipped or is unknown, or what else there is to say
 * @param outage whether it is unknown because its scratch target failed
 */
public record Finding(
    String name,
    Guarantee guarantee,
    Result verdict,
    long kills,
    @Nullable Long expected,
    @Nullable Long found,
    @Nullable Long lost,
    @Nullable Long repeated,
    @Nullable Long unexpected,
    @Nullable String detail,
    boolean outage) {

  /** The answer in a word. */
  public enum Result {
    OK,
    FAILED,
    UNKNOWN,
    SKIPPED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Finding skipped(PlannedSink sink, String why) {
    return new Finding(
        sink.factory().name(),
        sink.terms().guarantee(),
        Result.SKIPPED,
        0,
        null,
        null,
        null,
        null,
        null,
        why,
        false);
  }
}
