package dev.outfall.formats.retract;

import dev.outfall.api.row.Values;
import dev.outfall.api.sink.Retracting;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.SplitReader;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.types.StructType;

/**
 * The rows that a {@link Retracting} sink is to remove, each of which claims one stored row. Stored
 * rows are compared as they read back, since a destination's own equality knows collations, and
 * tells apart spellings of one value. Each different row takes about 250 bytes, however wide it is.
 */
public final class Retractions {
  /** Takes a stored row that is to go. */
  @FunctionalInterface
  public interface Claim {
    /**
     * Is called while the reader still stands at the row.
     *
     * @param place the row's number among those of its reader, from 0
     * @param ordinal that of the row which asked for it
     */
    void accept(long place, long ordinal) throws Exception;
  }

  private final StructType columns;
  private final Map<ByteBuffer, Deque<Long>> ordinals = new HashMap<>();

  public Retractions(StructType columns) {
    this.columns = columns;
  }

  public void add(Values row, long ordinal) {
    add(RowImage.of(row, columns), ordinal);
  }

  /** Adds all of a reader's rows. */
  public void addAll(SplitReader rows) throws Exception {
    long ordinal = 0;
    for (RowImage row = new RowImage(); rows.next(row); row = new RowImage()) {
      add(row, ordinal++);
    }
  }

  private void add(RowImage row, long ordinal) {
    ordinals.computeIfAbsent(row.digest(columns), digest -> new ArrayDeque<>(1)).add(ordinal);
  }

  public boolean isEmpty() {
    return ordinals.isEmpty();
  }

  /** Reads stored rows until each retraction has claimed one, or to their end. */
  public void claimAmong(SplitReader stored, Claim claim) throws Exception {
    for (long place = 0; !isEmpty(); place++) {
      RowImage row = new RowImage();
      try {
        if (!stored.next(row)) {
          return;
        }
      } catch (BadRowException unlikeAnyRow) {
        // It holds a value that the columns cannot.
        continue;
      }
      ByteBuffer digest = row.digest(columns);
      Deque<Long> waiting = ordinals.get(digest);
      if (waiting != null) {
        claim.accept(place, waiting.remove());
        if (waiting.isEmpty()) {
          ordinals.remove(digest);
        }
      }
    }
  }
}
