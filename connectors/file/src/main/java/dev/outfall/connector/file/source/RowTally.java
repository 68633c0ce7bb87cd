package dev.outfall.connector.file.source;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.BadRowException;
import org.jspecify.annotations.Nullable;

/**
 * Tells a file that does not fit its source from a file with some bad rows. As dead letters, its
 * rows would count as read, and no mended option could bring them in.
 */
final class RowTally {
  /** A file with no good row is refused from this many bad ones, or this many with one reason. */
  private static final int MANY = 10;

  private static final int MANY_ALIKE = 3;

  private boolean anyGood;
  private long bad;
  private boolean alike = true;
  private @Nullable BadRowException first;

  void addGood() {
    anyGood = true;
  }

  void addBad(BadRowException row) {
    first = first == null ? row : first;
    alike = alike && row.reason().equals(first.reason());
    bad++;
  }

  /** Judges the file, once all of it was read. */
  void finish() {
    if (first != null && !anyGood && bad >= (alike ? MANY_ALIKE : MANY)) {
      throw new RefusedException(
          first.position() + ": " + first.reason() + "; all " + bad + " rows of the file are bad",
          first.hint().orElse("mend or remove the file"));
    }
  }
}
