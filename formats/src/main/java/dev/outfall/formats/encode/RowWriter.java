package dev.outfall.formats.encode;

import dev.outfall.api.row.Rows;
import java.io.Closeable;
import java.io.IOException;

/** A file that is being written. It belongs to one thread. */
public interface RowWriter extends Closeable {
  /**
   * Writes the rows, rejects those that the format cannot keep, and ends the file durably.
   *
   * @return how many were written
   */
  long writeAll(Rows rows) throws IOException;
}
