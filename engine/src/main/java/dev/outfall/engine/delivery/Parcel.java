package dev.outfall.engine.delivery;

import dev.outfall.api.OutageException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.fault.StepObserver;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;

/** A sealed batch, with all that a task needs to deliver its shards. */
record Parcel(
    FlowId flow,
    FlowFolder folder,
    Manifest manifest,
    BadRows badRows,
    boolean exactlyOnce,
    boolean wholeBatch,
    StepObserver observer)
    implements Serializable {
  /** Returns a shard's receipt, which is final once the shard's dead letters are saved. */
  Receipt receipt(int shard) throws IOException {
    return Receipts.of(folder, manifest, shard, wholeBatch);
  }

  void reached(Step step) {
    observer.reached(step, flow);
  }

  /**
   * Compares what a transaction found on its lane with what must be there.
   *
   * @return false if the work is already done
   */
  boolean isDue(Optional<Receipt> found, Optional<Receipt> before, Receipt own) {
    if (!exactlyOnce || found.equals(before)) {
      return true;
    }
    if (found.equals(Optional.of(own))) {
      return false;
    }
    // Reading all the receipts tells a rival's progress from a destination that is out of step.
    throw new OutageException("the destination's receipt changed during delivery", null);
  }
}
