package dev.outfall.engine.outbox;

import dev.outfall.api.sink.Receipt;
import java.util.Map;

/**
 * What a flow has delivered. It is written after each batch, so the destination may be ahead.
 *
 * @param batch the last batch that is wholly delivered, or -1
 * @param receipts what an exactly-once destination then held, by lane
 * @param target where the rows went
 * @param standing the committed rows that were in shards, less those that are known to be deleted
 *     or replaced
 * @param digest the sum of their hashes
 * @param unsealed the committed rows that were sent in real time
 * @param bytes the size of the delivered batches
 */
public record Cursor(
    long batch,
    Start start,
    Map<Integer, Receipt> receipts,
    String target,
    long committed,
    long rejected,
    long standing,
    long digest,
    long unsealed,
    long bytes) {
  /** What the destination held of this flow when its generation began. */
  public enum Start {
    NOTHING,
    /** Rows from before a full refresh, which the first batch removes. */
    STALE,
    /** Rows from before a full refresh, which stay and are in the digest. */
    KEPT,
    /** Such rows that are not all in the digest. */
    UNCOUNTED
  }

  static final Cursor START = anew(Start.NOTHING, Map.of());

  /** Returns the cursor of a generation that has delivered nothing, and finds these receipts. */
  public static Cursor anew(Start start, Map<Integer, Receipt> receipts) {
    return new Cursor(-1, start, receipts, "", 0, 0, 0, 0, 0, 0);
  }

  /**
   * Tells whether a destination with these receipts holds rows that this cursor has not counted.
   */
  public boolean isUnawareOf(Map<Integer, Receipt> found) {
    return !found.isEmpty() && !found.equals(receipts);
  }

  /** Returns the cursor of a new generation that adds to this one's rows. */
  public Cursor kept(Map<Integer, Receipt> found) {
    // A destination that is ahead holds a part of a batch that will never be settled.
    boolean counted = start != Start.UNCOUNTED && !isUnawareOf(found);
    return new Cursor(
        -1,
        counted ? Start.KEPT : Start.UNCOUNTED,
        found,
        target,
        0,
        0,
        standing,
        digest,
        unsealed,
        0);
  }
}
