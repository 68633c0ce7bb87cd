package dev.outfall.connector.memory;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.Serializable;

/**
 * A file of JSON Lines, which never changes, and the part of it that is in the table.
 *
 * @param skipped how many lines at its start were dropped
 * @param rows how many lines follow those
 */
record Segment(String file, long skipped, long rows) implements Serializable {
  Segment dropFirst(long count) {
    return new Segment(file, skipped + count, rows - count);
  }

  /** Opens the file at the first line that is in the table. */
  InputStream open(Location folder) throws IOException {
    InputStream in = folder.resolve(file).open();
    try {
      byte[] buffer = new byte[1 << 16];
      int start = 0;
      int end = 0;
      for (long toSkip = skipped; toSkip > 0; ) {
        if (start == end) {
          start = 0;
          end = in.read(buffer);
        }
        if (end < 0) {
          throw new RefusedException(
              folder.resolve(file).label() + " is cut off", "restore it from a backup");
        }
        toSkip -= buffer[start++] == '\n' ? 1 : 0;
      }
      return new SequenceInputStream(new ByteArrayInputStream(buffer, start, end - start), in);
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }
}
