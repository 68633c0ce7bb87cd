package dev.outfall.connector.delta;

import java.io.IOException;

/** Where a new feed starts. */
sealed interface Start {
  /** With all that the table holds. */
  record Snapshot() implements Start {}

  /** After a version that is the same whenever a feed is opened. */
  record After(long version) implements Start {}

  /** After a version that depends on when one asks, so that an empty first batch records it. */
  non-sealed interface Chosen extends Start {
    /**
     * Returns the last version to skip.
     *
     * @param latest -1 for a missing table
     */
    long lastSkipped(TableHistory history, long latest) throws IOException;
  }
}
