package dev.outfall.api.source;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.RowBuilder;

/** Decodes a split, row by row. */
public interface SplitReader extends AutoCloseable {
  /**
   * Fills in the next row, or returns false at the end.
   *
   * @throws BadRowException for one record; the reader can go on with the next
   * @throws NewColumnsException if the columns were inferred, and the input has more
   * @throws RefusedException if the input cannot be read on without guessing, whatever {@code
   *     on_error} says
   */
  boolean next(RowBuilder row) throws Exception;
}
