package dev.outfall.engine.flow;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.spark.Checkpoint;
import dev.outfall.engine.spark.RowwiseQuery;
import dev.outfall.engine.spark.StreamInput;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.util.CallSite;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the batches of a query that needs planning only once. It keeps the checkpoint as Spark's
 * loop does, so that after an edit of the query either can go on where the other stopped.
 */
final class RowwiseLoop implements BatchLoop {
  private static final Logger LOG = LoggerFactory.getLogger(RowwiseLoop.class);

  /** How long it waits before it asks a quiet source again. */
  private static final long IDLE_MILLIS = 5;

  private final Station station;
  private final RowwiseQuery query;
  private final StreamInput input;
  private final boolean follows;
  private final VoidFunction2<Dataset<Row>, Long> seal;
  private final SparkContext spark;
  private final String jobs = "outfall-" + UUID.randomUUID();
  private final FutureTask<Boolean> outcome = new FutureTask<>(this::run);
  private final Thread thread = new Thread(outcome, "outfall-batches");
  private boolean closing;

  /**
   * Prepares to run.
   *
   * @param follows whether to wait for new input, or to end with what is there
   */
  RowwiseLoop(
      Station station,
      RowwiseQuery query,
      StreamInput input,
      boolean follows,
      VoidFunction2<Dataset<Row>, Long> seal) {
    this.station = station;
    this.query = query;
    this.input = input;
    this.follows = follows;
    this.seal = seal;
    this.spark = station.run().spark().sparkContext();
  }

  RowwiseLoop start() {
    thread.setDaemon(true);
    thread.start();
    return this;
  }

  @Override
  public boolean awaitEnd(Duration patience) throws InterruptedException {
    try {
      return outcome.get(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      throw ExceptionUtils.asRuntimeException(e.getCause());
    }
  }

  @Override
  public void stop() throws InterruptedException {
    // A library may swallow an interrupt, and a job may start just after its group is cancelled.
    while (!outcome.isDone()) {
      interruptUnlessClosing();
      cancelJobs();
      thread.join(100);
    }
    cancelJobs();
  }

  private synchronized void interruptUnlessClosing() {
    if (!closing) {
      thread.interrupt();
    }
  }

  private void cancelJobs() {
    if (!spark.isStopped()) {
      spark.cancelJobGroup(jobs);
    }
  }

  private boolean run() throws Exception {
    try {
      return runBatches();
    } finally {
      closeInput();
    }
  }

  /** A feed is promised one thread. Its failure to close must not change or hide the outcome. */
  private void closeInput() {
    synchronized (this) {
      closing = true;
      Thread.interrupted();
    }
    try {
      input.close();
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot close the source of {}: {}",
          station.flow().subject(),
          station.run().secrets().hide(Failure.of(e).trace()));
    }
  }

  private boolean runBatches() throws Exception {
    String subject = station.flow().subject();
    spark.setJobGroup(jobs, subject, /* interruptOnCancel= */ true);
    // Otherwise Spark walks the stack for each RDD, to name it.
    spark.setCallSite(new CallSite(subject, subject));
    Checkpoint checkpoint = new Checkpoint(station.flow().folder().checkpoint());
    long sealed = station.outbox().lastQueryBatch();
    if (checkpoint.lastCommitted() < sealed) {
      checkpoint.commit(sealed);
    }
    long interval = follows ? station.sink().factory().trigger().interval().toMillis() : 0;
    while (true) {
      long due = interval == 0 ? 0 : (System.currentTimeMillis() / interval + 1) * interval;
      OptionalLong batch = input.advance();
      if (batch.isPresent()) {
        checkpoint.begin(batch.getAsLong());
        seal.call(query.over(input.read(batch.getAsLong())), batch.getAsLong());
        checkpoint.commit(batch.getAsLong());
      } else if (!follows) {
        return true;
      }
      Thread.sleep(Math.max(due - System.currentTimeMillis(), batch.isEmpty() ? IDLE_MILLIS : 0));
    }
  }
}
