package dev.outfall.engine.delivery;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Terms;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Compares a destination's receipts with what the storage says was delivered. */
public final class Receipts {
  private static final Comparator<Receipt> ORDER =
      Comparator.comparingLong(Receipt::batch).thenComparingInt(Receipt::shard);

  private Receipts() {}

  /** Returns what a lane holds once a receipt is written to it: that one, unless it was ahead. */
  static Receipt later(Receipt held, Receipt written) {
    return held.generation() == written.generation() && ORDER.compare(held, written) > 0
        ? held
        : written;
  }

  /** Returns the receipt of a shard, or of a whole batch, given the dead letters stored so far. */
  static Receipt of(FlowFolder folder, Manifest manifest, int shard, boolean wholeBatch)
      throws IOException {
    AtomicLong id = new AtomicLong(manifest.id());
    for (Manifest.Shard covered : manifest.shards()) {
      if (wholeBatch
          || (covered.number() <= shard && covered.lane() == manifest.shards().get(shard).lane())) {
        LetterFile.readShard(
            folder, manifest.batch(), covered.number(), row -> id.incrementAndGet());
      }
    }
    return new Receipt(manifest.generation(), manifest.batch(), shard, id.get() & Long.MAX_VALUE);
  }

  /**
   * Checks that on every lane the destination is where the cursor left it, or further on within
   * batches that this storage sealed.
   *
   * @throws RefusedException with the remedy, if going on would skip or repeat rows
   */
  public static void check(Outbox outbox, PlannedSink sink, Map<Integer, Receipt> found)
      throws IOException {
    Terms terms = sink.terms();
    Cursor cursor = outbox.cursor();
    if (hasMoved(cursor, terms, found)) {
      String choice = "--on-change " + sink.factory().name() + "=";
      throw new RefusedException(
          "it has delivered "
              + cursor.committed()
              + " rows to "
              + cursor.target()
              + ", but now points at "
              + terms.target(),
          "point it back; or run with "
              + choice
              + "backfill to fill the new target from the beginning, or with "
              + choice
              + "continue to give it only what comes next");
    }
    // A sink that has turned its transactions off no longer looks at the receipts that it had.
    if (terms.guarantee() == Guarantee.AT_LEAST_ONCE) {
      return;
    }
    String startAgain = startAgain(sink.factory());
    for (Map.Entry<Integer, Receipt> lane : found.entrySet()) {
      Receipt receipt = lane.getValue();
      Receipt expected = cursor.receipts().get(lane.getKey());
      if (receipt.equals(expected)
          || isOwnAndNewer(outbox, receipt, expected, sink.commitsWholeBatches())) {
        continue;
      }
      if (outbox.last().filter(last -> last.generation() == receipt.generation()).isEmpty()) {
        throw new RefusedException(
            terms.target()
                + " holds rows from this sink that this storage did not deliver: the storage was"
                + " deleted or replaced, or another pipeline has the same name",
            "restore the storage, or point --storage at it; "
                + startAgain
                + "; for another pipeline, SET pipeline.name");
      }
      if (expected == null
          || expected.generation() != receipt.generation()
          || ORDER.compare(receipt, expected) > 0) {
        throw new RefusedException(
            terms.target()
                + " holds batch "
                + receipt.batch()
                + ", which this storage has no full record of: the storage is an older copy",
            "restore the storage's latest copy; " + startAgain);
      }
      throw behind(sink, expected);
    }
    for (Map.Entry<Integer, Receipt> lane : cursor.receipts().entrySet()) {
      if (!found.containsKey(lane.getKey())) {
        throw behind(sink, lane.getValue());
      }
    }
  }

  /** The same receipts at a new address are the same destination, such as a promoted replica. */
  public static boolean hasMoved(Cursor cursor, Terms terms, Map<Integer, Receipt> found) {
    return cursor.isForOtherThan(terms.target())
        && (cursor.receipts().isEmpty()
            || cursor.receipts().entrySet().stream()
                .anyMatch(lane -> !reaches(found.get(lane.getKey()), lane.getValue())));
  }

  private static boolean reaches(@Nullable Receipt found, Receipt expected) {
    return found != null
        && found.generation() == expected.generation()
        && ORDER.compare(found, expected) >= 0;
  }

  static String startAgain(SinkFactory sink) {
    return "to start again with only the input that the sources still have, run with --full-refresh"
        + " "
        + sink.name()
        + (sink.isTable() ? "" : " --sinks clear");
  }

  /** Its batch is pending, or was finished while the sink had its transactions turned off. */
  private static boolean isOwnAndNewer(
      Outbox outbox, Receipt receipt, @Nullable Receipt expected, boolean wholeBatch)
      throws IOException {
    Optional<Manifest> manifest =
        reaches(expected, receipt) ? Optional.empty() : outbox.retained(receipt.batch());
    return manifest.isPresent()
        && (wholeBatch || receipt.shard() < manifest.get().shards().size())
        && of(outbox.folder(), manifest.get(), receipt.shard(), wholeBatch).equals(receipt);
  }

  private static RefusedException behind(PlannedSink sink, Receipt expected) {
    return new RefusedException(
        sink.terms().target()
            + " no longer holds batch "
            + expected.batch()
            + ", which was delivered to it: it was removed, or restored from an older copy",
        "restore the destination's latest copy; " + startAgain(sink.factory()));
  }
}
