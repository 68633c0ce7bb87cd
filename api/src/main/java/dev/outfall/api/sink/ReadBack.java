package dev.outfall.api.sink;

import dev.outfall.api.row.Rows;
import dev.outfall.api.source.Slice;
import java.util.Optional;

/** The ability of a sink to read its destination, which {@code verify} and {@code sql} need. */
public interface ReadBack {
  /**
   * Returns every row that the destination's own readers would see, in the sink's columns, changing
   * nothing. Runs on the driver. A missing destination has no rows, and a missing column is null. A
   * stored value that its column's type cannot hold exactly is a bad row, never a rounded one.
   *
   * <p>A log may give every version of an upserted key, oldest first: the last one counts. It gives
   * none from before the key was last deleted. An at-least-once sink leaves out the repeats that it
   * can recognise by {@link Rows#id}.
   */
  Slice readBack() throws Exception;

  /** Tells whether the destination is such a log, so that two rows with one key are no fault. */
  default boolean keepsVersions() {
    return false;
  }

  /** Says why the destination rightly holds fewer rows than it was given, if it does. */
  default Optional<String> whyIncomplete() throws Exception {
    return Optional.empty();
  }

  /**
   * Says why a row may rightly read back with other values than it was given, if one may. As many
   * rows with other values are then no proof of a fault.
   */
  default Optional<String> whyInexact() {
    return Optional.empty();
  }
}
