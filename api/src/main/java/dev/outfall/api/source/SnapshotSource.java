package dev.outfall.api.source;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import java.time.Duration;

/**
 * A source that is a table to be read whole, such as a dimension. The engine stores it and works
 * out what changed.
 *
 * <p>Each position of its feed is one state of the table: {@link Feed#read} gives all of that
 * state, whatever came before. The engine opens a feed that is not continuous for each reading, and
 * calls {@link Feed#advance} once. The feed answers with nothing only if it knows that the table is
 * still as it was at {@code from}, and never when that is null.
 */
public interface SnapshotSource extends Source {
  /** The option that a connector lists, and passes on through {@link #refresh}. */
  Option<Duration> REFRESH =
      Option.of(
              "refresh",
              ValueType.DURATION.where("a duration above zero", time -> !time.isZero()),
              "With `mode = 'snapshot'`: how often a continuous run reads the table again. Every"
                  + " run reads it at its start.")
          .orElse("1 minute");

  Duration refresh();
}
