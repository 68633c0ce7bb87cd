package dev.outfall.engine.outbox;

import dev.outfall.api.sink.Receipt;
import java.util.Map;

/**
 * What a flow has delivered. It is written after each batch, so the destination may be ahead.
 *
 * @param batch the last batch that is wholly delivered, or -1
 * @param receipts what an exactly-once destination then held, by lane
 * @param target where the rows went
 * @param firstStanding the rows of batches before this one were overwritten, or went to another
 *     target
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
    long firstStanding,
    long standing,
    long digest,
    long unsealed,
    long bytes) {
  /**
   * What the destination held of this flow when its generation began, or when it became its target.
   */
  public enum Start {
    NOTHING,
    /** Rows from before a full refresh, which the first batch removes. */
    STALE,
    /** Rows from before a full refresh, which stay and are in the digest. */
    KEPT,
    /** Earlier rows that are not all in the digest. */
    UNCOUNTED
  }

  static final Cursor START = anew(Start.NOTHING, Map.of());

  /** Returns the cursor of a generation that has delivered nothing, and finds these receipts. */
  public static Cursor anew(Start start, Map<Integer, Receipt> receipts) {
    return new Cursor(-1, start, receipts, "", 0, 0, 0, 0, 0, 0, 0);
  }

  /**
   * Tells whether a destination with these receipts holds rows that this cursor has not counted.
   */
  public boolean isUnawareOf(Map<Integer, Receipt> found) {
    return !found.isEmpty() && !found.equals(receipts);
  }

  /** Tells whether its rows went to a target of another name. */
  public boolean isForOtherThan(String name) {
    return committed > 0 && !target.equals(name);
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
        0,
        standing,
        digest,
        unsealed,
        0);
  }

  /**
   * Returns the cursor with which the next batch goes to another target, which holds these
   * receipts.
   */
  public Cursor movedTo(String other, Map<Integer, Receipt> found, boolean holdsRows) {
    return new Cursor(
        batch,
        found.isEmpty() && !holdsRows ? Start.NOTHING : Start.UNCOUNTED,
        found,
        other,
        committed,
        rejected,
        batch + 1,
        0,
        0,
        0,
        bytes);
  }

  /**
   * Returns the cursor after the next batch.
   *
   * @param held the receipts that the destination holds now
   */
  Cursor after(Manifest manifest, Tally tally, Map<Integer, Receipt> held, String to) {
    if (manifest.is(Amendment.Purpose.REPAIR)) {
      return new Cursor(
          manifest.batch(),
          start,
          held,
          to,
          committed,
          rejected,
          firstStanding,
          standing,
          digest,
          unsealed,
          manifest.totalBytes());
    }
    Amendment amendment = manifest.amendment();
    Cursor kept = manifest.replaces() ? START : this;
    return new Cursor(
        manifest.batch(),
        kept.start,
        held,
        to,
        committed
            + tally.committed()
            + manifest.sent().committed()
            - (amendment == null ? 0 : amendment.committedBefore()),
        rejected
            + tally.rejected()
            + manifest.sent().rejected()
            - (amendment == null ? 0 : amendment.rejectedBefore()),
        manifest.replaces() ? manifest.batch() : firstStanding,
        kept.standing + tally.growth(),
        kept.digest + tally.digest(),
        unsealed + manifest.sent().committed(),
        manifest.totalBytes());
  }
}
