package dev.outfall.api.sink;

import dev.outfall.api.row.Rows;

/**
 * The ability of an appending sink to take single rows out again, which {@code verify --repair
 * --remove} needs.
 */
public interface Retracting {
  /**
   * Returns a sink with the same target and receipts, which the caller closes. For each row of
   * which {@link Rows#isDelete} is true, it removes one row that {@link ReadBack} would give with
   * the same value in every column, if there is one. It appends the other rows, in the same commit.
   */
  Sink retracting();
}
