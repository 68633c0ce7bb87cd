package dev.outfall.engine.delivery;

import dev.outfall.api.sink.Stager;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.outbox.Manifest;

/** Stages one shard for a sink that commits whole batches, in a task or on the driver. */
record ShardStaging(Parcel parcel, Stager stager, Manifest.Shard shard) implements Errand {
  @Override
  public String run() throws Exception {
    try (ShardRows rows = new ShardRows(parcel, shard)) {
      ShardRows.Range all = rows.range(0, rows.size());
      String staged = stager.stage(shard.number(), all);
      all.checkExhausted();
      parcel.reached(Step.AFTER_WRITE);
      rows.saveRejections();
      return staged;
    }
  }
}
