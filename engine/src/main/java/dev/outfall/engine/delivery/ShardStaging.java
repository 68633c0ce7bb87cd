package dev.outfall.engine.delivery;

import dev.outfall.api.sink.Stager;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.outbox.Manifest;
import java.util.ArrayList;
import java.util.List;

/** Stages one shard for a sink that commits whole batches, in a task or on the driver. */
record ShardStaging(Parcel parcel, Stager stager, Manifest.Shard shard) implements Errand {
  /** A row, which is a dead letter by now, has cost the batch's transaction. */
  static final class AbortedException extends Exception {
    AbortedException() {
      super("a bad row ended the transaction", null, false, false);
    }
  }

  @Override
  public List<String> run() throws Exception {
    List<String> staged = new ArrayList<>();
    try (ShardRows rows = new ShardRows(parcel, shard)) {
      boolean survived =
          new Halving(rows, range -> staged.add(stager.stage(shard.number(), range))).writeAll();
      parcel.reached(Step.AFTER_WRITE);
      rows.saveRejections();
      if (!survived) {
        throw new AbortedException();
      }
      return staged;
    }
  }
}
