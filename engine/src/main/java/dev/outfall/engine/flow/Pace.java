package dev.outfall.engine.flow;

import dev.outfall.api.sink.OutputMode;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.spark.Checkpoint;
import java.io.IOException;

/** Decides whether one started query may begin another batch, and knows which it still owes. */
final class Pace {
  private final Station station;
  private final Outbox outbox;
  private final boolean follows;
  private volatile boolean rebuildsState;
  private volatile boolean ending;
  private volatile long begun = -1;
  private boolean owesBatch;
  private int idleInputs;

  /**
   * Reads where the checkpoint stands.
   *
   * @param follows whether the query waits for new input
   */
  Pace(Station station, boolean follows, boolean rebuildsState) throws IOException {
    this.station = station;
    this.outbox = station.outbox();
    this.follows = follows;
    this.rebuildsState = rebuildsState;
    PlannedFlow flow = station.flow();
    owesBatch =
        outbox.owesSweep()
            || (!flow.statefulOperators().isEmpty()
                && flow.output().outputMode() == OutputMode.APPEND
                && new Checkpoint(flow.folder().checkpoint()).owesClosedWindows());
    flow.folder().stopping().delete();
  }

  boolean isRealTime() {
    return station.isRealTime();
  }

  boolean follows() {
    return follows;
  }

  /** Tells whether Spark will first replay a sealed batch, whose state it must rewrite. */
  boolean rebuildsState() {
    return rebuildsState;
  }

  /**
   * Holds the query's thread, and no task slot, while the sink is too far behind. A row in real
   * time must not overtake any that is sealed.
   *
   * @return false if no more batches are to begin
   */
  boolean awaitTurn() {
    Failure.outside(
        () ->
            station.awaitRoom(
                isRealTime() ? Station.ANY_BATCH : station.sink().factory().maxBacklog()));
    return !ending && !station.isStopping();
  }

  /** Tells, once, whether there must be a batch even if there is no input. */
  boolean takeOwedBatch() {
    boolean owed = owesBatch;
    owesBatch = false;
    return owed;
  }

  /** Hears that an input has rows for the next batch, and returns its number. */
  long begin() {
    begun = outbox.lastQueryBatch() + 1;
    return begun;
  }

  /**
   * Hears that an input has nothing new. Once each has answered, the outage that ended the last
   * query is over.
   */
  void idle() {
    if (++idleInputs == station.flow().inputs().size()) {
      station.progressed();
    }
  }

  void replayed() {
    rebuildsState = false;
  }

  /** Lets no more batches begin, and cuts a real-time one short. Any thread may call it. */
  void end() throws IOException {
    ending = true;
    if (isRealTime()) {
      station.flow().folder().stopping().createIfAbsent(new byte[0]);
    }
  }

  /** Returns the last batch that is worth waiting for: rows in real time would be sent again. */
  long lastToFinish() {
    return Math.max(outbox.lastQueryBatch(), isRealTime() ? begun : -1);
  }
}
