package dev.outfall.engine.flow;

import dev.outfall.api.sink.OutputMode;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Doorbell;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Backlog;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.spark.Checkpoint;
import java.io.IOException;
import java.time.Duration;

/** Decides whether one started query may begin another batch, and knows which it still owes. */
final class Pace {
  private static final Backlog ANY_BATCH = new Backlog(1, Long.MAX_VALUE, Long.MAX_VALUE);

  private final PlannedFlow flow;
  private final SinkFactory sink;
  private final Outbox outbox;
  private final Doorbell doorbell;
  private final RunContext run;
  private final Runnable progressed;
  private volatile boolean rebuildsState;
  private volatile boolean ending;
  private volatile long begun = -1;
  private boolean owesClosedWindows;
  private int idleInputs;

  /**
   * Reads where the checkpoint stands.
   *
   * @param progressed is told of each sealed batch, and of finding nothing to read
   */
  Pace(
      PlannedFlow flow,
      SinkFactory sink,
      Outbox outbox,
      Doorbell doorbell,
      RunContext run,
      Runnable progressed)
      throws IOException {
    this.flow = flow;
    this.sink = sink;
    this.outbox = outbox;
    this.doorbell = doorbell;
    this.run = run;
    this.progressed = progressed;
    if (!flow.statefulOperators().isEmpty()) {
      Checkpoint checkpoint = new Checkpoint(flow.folder().checkpoint());
      rebuildsState = checkpoint.lastCommitted() < outbox.lastBatch();
      owesClosedWindows =
          flow.output().outputMode() == OutputMode.APPEND && checkpoint.owesClosedWindows();
    }
    flow.folder().stopping().delete();
  }

  boolean isRealTime() {
    return sink.trigger().realTime();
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
    Backlog limit = isRealTime() ? ANY_BATCH : sink.maxBacklog();
    Failure.outside(
        () -> {
          while (!doorbell.await(
              Duration.ofMinutes(1), () -> ending || !outbox.backlog().reaches(limit))) {
            run.board()
                .warn(flow.subject() + ": waiting, since the backlog has reached max_backlog");
          }
        });
    return !ending;
  }

  /** Tells, once, whether there must be a batch even if there is no input. */
  boolean takeOwedBatch() {
    boolean owed = owesClosedWindows;
    owesClosedWindows = false;
    return owed;
  }

  /** Hears that an input has rows for the next batch, and returns its number. */
  long begin() {
    begun = outbox.lastBatch() + 1;
    return begun;
  }

  /**
   * Hears that an input has nothing new. Once each has answered, the outage that ended the last
   * query is over.
   */
  void idle() {
    if (++idleInputs == flow.inputs().size()) {
      progressed.run();
    }
  }

  void replayed() {
    rebuildsState = false;
  }

  void sealed() {
    progressed.run();
  }

  /** Lets no more batches begin, and cuts a real-time one short. Any thread may call it. */
  void end() throws IOException {
    ending = true;
    doorbell.ring();
    if (isRealTime()) {
      flow.folder().stopping().createIfAbsent(new byte[0]);
    }
  }

  /** Returns the last batch that is worth waiting for: rows in real time would be sent again. */
  long lastToFinish() {
    return Math.max(outbox.lastBatch(), isRealTime() ? begun : -1);
  }
}
