package dev.outfall.connector.datagen;

import java.util.OptionalLong;

/**
 * How many rows there are, and when they are due.
 *
 * @param rows how many the source can give in all
 * @param hasStatedEnd whether the user chose that number
 */
record Schedule(long rows, boolean hasStatedEnd, OptionalLong rowsPerSecond, long rowsPerBatch) {
  /**
   * Returns the position that a run should have reached.
   *
   * @param first the position at which the run started
   * @param seconds how long it has run
   */
  long due(long first, boolean continuous, double seconds) {
    if (rowsPerSecond.isEmpty() || (hasStatedEnd && !continuous)) {
      return rows;
    }
    long paced = (long) (rowsPerSecond.getAsLong() * (continuous ? seconds : 1));
    return first + Math.min(paced, rows - first);
  }
}
