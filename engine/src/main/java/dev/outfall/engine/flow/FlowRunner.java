package dev.outfall.engine.flow;

import dev.outfall.api.sink.ShardSink;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Backoff;
import dev.outfall.engine.fault.Doorbell;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.spark.Checkpoint;
import dev.outfall.engine.spark.LateRows;
import dev.outfall.engine.spark.StreamInputs;
import dev.outfall.engine.storage.FlowRecord;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one flow's query running: starts it where the outbox ends, and again after an outage. */
public final class FlowRunner {
  private static final Logger LOG = LoggerFactory.getLogger(FlowRunner.class);
  private static final Duration STOP_CHECK = Duration.ofMillis(50);

  private final PlannedFlow flow;
  private final PlannedSink sink;
  private final Outbox outbox;
  private final Doorbell doorbell;
  private final RunContext run;
  private final BooleanSupplier sinkIsReady;
  private final Backoff backoff;
  private volatile boolean stopping;
  private @Nullable Pace pace;

  public FlowRunner(
      PlannedFlow flow,
      PlannedSink sink,
      Outbox outbox,
      Doorbell doorbell,
      BooleanSupplier sinkIsReady,
      RunContext run) {
    this.sinkIsReady = sinkIsReady;
    this.flow = flow;
    this.sink = sink;
    this.outbox = outbox;
    this.doorbell = doorbell;
    this.run = run;
    this.backoff = new Backoff(run.patience());
  }

  /**
   * Runs until the input ends, the flow fails or it is stopped.
   *
   * @return by source, the columns that the pipeline must be planned with before it can go on
   */
  public Map<String, StructType> run() throws InterruptedException {
    while (!stopping) {
      try {
        runQuery();
        break;
      } catch (Throwable e) {
        if (stopping) {
          LOG.info("Flow {} ended while it was being stopped", flow.name(), e);
        }
        Optional<GrownColumns> grown = Failure.cause(e, GrownColumns.class);
        if (grown.isPresent()) {
          return Map.of(grown.get().source(), grown.get().columns());
        }
        if (!stopping && !waitOut(Failure.ofQuery(e).in(flow.subject()))) {
          break;
        }
      }
    }
    return Map.of();
  }

  /** Ends the flow soon. A batch that is not yet sealed is read again by the next run. */
  public void stop() {
    stopping = true;
    doorbell.ring();
  }

  /** Clears what an interrupted batch has left, and returns the flow's generation. */
  private long recover() throws IOException {
    outbox.recover();
    new Checkpoint(flow.folder().checkpoint()).abandonAfter(outbox.lastBatch());
    Optional<FlowRecord> stored = flow.folder().record().filter(unused -> outbox.lastBatch() >= 0);
    FlowRecord record =
        flow.record(stored.map(FlowRecord::generation).orElseGet(FlowRecord::randomId));
    if (!stored.equals(Optional.of(record))) {
      flow.folder().save(record);
    }
    return record.generation();
  }

  private void runQuery() throws Exception {
    long generation = recover();
    if (sink.factory().trigger().realTime()) {
      while (!doorbell.await(Duration.ofMinutes(1), () -> stopping || sinkIsReady.getAsBoolean())) {
        // Rows in real time pass the courier by, so they wait until it has checked the destination.
      }
      if (stopping) {
        return;
      }
      try (ShardSink live = (ShardSink) sink.factory().create(sink.columns())) {
        runQuery(new LiveSending(flow, sink, live, run, generation), generation);
      }
    } else {
      runQuery(new ShardSealing(flow, sink), generation);
    }
  }

  private void runQuery(BatchWriter writer, long generation)
      throws IOException, TimeoutException, StreamingQueryException {
    Pace started = new Pace(flow, sink.factory(), outbox, doorbell, run, this::progressed);
    pace = started;
    LateRows late = new LateRows(run.spark());
    Sealer sealer = new Sealer(flow, outbox, run, started, writer, late, generation);
    try (Closeable unused = StreamInputs.serve(run.spark(), sealer)) {
      StreamingQuery query =
          late.watch(flow.query())
              .writeStream()
              .option("checkpointLocation", new Checkpoint(flow.folder().checkpoint()).path())
              .outputMode(flow.output().outputMode().toString())
              .trigger(
                  run.continuous()
                      ? Trigger.ProcessingTime(sink.factory().trigger().interval().toMillis())
                      : Trigger.AvailableNow())
              .foreachBatch(
                  (VoidFunction2<Dataset<Row>, Long>)
                      (rows, batch) -> sealer.seal(rows, batch, sink.columns()))
              .start();
      try {
        while (!stopping && !query.awaitTermination(STOP_CHECK.toMillis())) {
          // Spark offers no way to wait for the query and for our own signal together.
        }
        started.end();
        awaitCheckpoint(query, started);
      } finally {
        query.stop();
      }
    }
  }

  /** Gives a batch that was just sealed time to reach the checkpoint, which spares it a replay. */
  private void awaitCheckpoint(StreamingQuery query, Pace ended)
      throws IOException, StreamingQueryException {
    Checkpoint checkpoint = new Checkpoint(flow.folder().checkpoint());
    for (int i = 0;
        i < 100 && checkpoint.lastCommitted() < ended.lastToFinish() && query.isActive();
        i++) {
      query.awaitTermination(STOP_CHECK.toMillis());
    }
  }

  private void progressed() {
    backoff.succeeded();
    run.board().recovered(this);
    doorbell.ring();
  }

  private boolean waitOut(Failure failure) throws InterruptedException {
    List<String> names =
        Stream.concat(
                Stream.of(flow.folder().sink()),
                flow.inputs().stream()
                    .filter(
                        source -> failure.message().startsWith("source '" + source.name() + "'"))
                    .map(PlannedSource::key))
            .toList();
    Optional<Duration> wait =
        failure.kind() == Failure.Kind.OUTAGE ? backoff.failed() : Optional.empty();
    if (wait.isEmpty()) {
      run.board()
          .failed(
              this,
              names,
              failure.kind() == Failure.Kind.BUG
                  ? failure
                  : failure.withHintIfNone(
                      pace != null && pace.rebuildsState()
                          ? "the flow reads its last batch again to rebuild its state: if that"
                              + " input was changed or removed, put it back"
                          : "nothing is lost: mend this and run again"));
      return false;
    }
    run.board().retrying(this, names, failure);
    doorbell.await(wait.get(), () -> stopping);
    return true;
  }
}
