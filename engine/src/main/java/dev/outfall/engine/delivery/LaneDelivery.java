package dev.outfall.engine.delivery;

import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.outbox.Manifest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Commits the shards of one lane in order, in a task or on the driver.
 *
 * @param before the receipt that the lane holds, if any
 */
record LaneDelivery(
    Parcel parcel, ShardSink sink, int lane, List<Manifest.Shard> shards, @Nullable Receipt before)
    implements Errand {
  @Override
  public List<String> run() throws Exception {
    Optional<Receipt> previous = Optional.ofNullable(before);
    for (Manifest.Shard shard : shards) {
      while (!commit(shard, previous)) {
        // Each turn makes one more row a dead letter, so this ends.
      }
      previous = Optional.of(parcel.receipt(shard.number()));
    }
    return List.of();
  }

  /** Returns false if a bad row cost the transaction, so that the shard must be begun again. */
  private boolean commit(Manifest.Shard shard, Optional<Receipt> previous) throws Exception {

    parcel.reached(Step.BEFORE_BEGIN);
    try (ShardTransaction transaction = sink.begin(parcel.flow(), lane)) {
      parcel.reached(Step.AFTER_BEGIN);
      if (!parcel.isDue(transaction.receipt(), previous, parcel.receipt(shard.number()))) {
        return true;
      }
      // Only now, with the lane held, are the earlier attempts' dead letters known to be all.
      try (ShardRows rows = new ShardRows(parcel, shard)) {
        boolean survived = new Halving(rows, transaction::write).writeAll();
        parcel.reached(Step.AFTER_WRITE);
        rows.saveRejections();
        if (!survived) {
          return false;
        }
      }
      parcel.reached(Step.BEFORE_COMMIT);
      transaction.commit(parcel.receipt(shard.number()));
      parcel.reached(Step.AFTER_COMMIT);
      return true;
    }
  }
}
