package dev.outfall.engine.flow;

import dev.outfall.api.sink.ShardSink;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.Checkpoint;
import dev.outfall.engine.spark.EmbeddedSpark;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.LateRows;
import dev.outfall.engine.spark.RowwiseQuery;
import dev.outfall.engine.spark.StreamInput;
import dev.outfall.engine.spark.StreamInputs;
import dev.outfall.engine.spark.TableQuery;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.jspecify.annotations.Nullable;

/** One start of a flow's streaming query, which seals each of its batches on the query's thread. */
final class StreamQuery implements StreamInput.Opener {
  private static final Duration STOP_CHECK = Duration.ofMillis(50);

  private final Station station;
  private final Sealer sealer;
  private final Work.Stream work;
  private final PlannedFlow flow;
  private final RunContext run;
  private final Pace pace;
  private final LateRows late;
  private @Nullable RecordRedrive redrive;
  private volatile boolean metPause;
  private final List<FeedInput> inputs = new ArrayList<>();

  /** The versions of the tables that the batch in hand is joined with. */
  private volatile Round lookups;

  /** The batch after which the query gives way to a new one, which opens the state anew. */
  private final long finalBatch;

  StreamQuery(Station station, Sealer sealer, Work.Stream work, boolean follows)
      throws IOException {
    this.station = station;
    this.sealer = sealer;
    this.work = work;
    this.flow = station.flow();
    this.run = station.run();
    this.pace = new Pace(station, follows, sealer.owesReplay());
    this.late = new LateRows(run.spark());
    this.finalBatch =
        follows && !flow.statefulOperators().isEmpty()
            ? station.outbox().lastBatch()
                + Math.max(
                    1, Integer.parseInt(run.spark().conf().get(EmbeddedSpark.REOPEN_STATE_AFTER)))
            : Long.MAX_VALUE;
    this.lookups =
        new Round(pace.rebuildsState() ? station.outbox().last().orElseThrow().tables() : Map.of());
  }

  /**
   * Tells whether the query has had its share of batches, or gives way to a pause, so that another
   * must go on.
   */
  boolean isSpent() {
    if (station.isRealTime() && redrive == null && station.gate().isAsked()) {
      metPause = true;
    }
    return (metPause || station.outbox().lastBatch() >= finalBatch) && !station.isStopping();
  }

  /** Runs until the input ends, the flow is stopped or the query is spent. */
  void run() throws Exception {
    if (!station.isRealTime()) {
      run(new ShardSealing(station));
    } else if (station.await(() -> station.sinkIsReady() && !station.gate().isAsked())) {
      if (!station.gate().enter()) {
        metPause = true;
        return;
      }
      // Rows in real time pass the courier by, so they have waited for it to check the destination.
      try (ShardSink live = (ShardSink) station.sink().factory().create(station.sink().columns())) {
        BatchWriter sending = new LiveSending(flow, station.sink(), live, run, sealer.generation());
        run(
            (rows, batch) ->
                (station.outbox().owesSweep() ? new ShardSealing(station) : sending)
                    .write(rows, batch));
        if (metPause) {
          // Or the rows of its last stretch would show as pending for as long as the pause lasts.
          station.awaitDelivery();
        }
      } finally {
        station.gate().leave();
      }
    }
  }

  /** Runs over a redrive's records, in place of new input. */
  void reread(RecordRedrive records) throws Exception {
    redrive = records;
    run(records);
  }

  private void run(BatchWriter writer) throws Exception {
    Checkpoint checkpoint = new Checkpoint(flow.folder().checkpoint());
    try (Closeable unused = StreamInputs.serve(run.spark(), this)) {
      BatchLoop loop = start(writer, checkpoint);
      try {
        while (!station.isStopping() && !isSpent() && !loop.awaitEnd(STOP_CHECK)) {
          // Spark offers no way to wait for the query and for our own signal together.
        }
        pace.end();
        // A batch that was just sealed is spared a replay if it reaches the checkpoint.
        for (int i = 0; i < 100 && checkpoint.lastCommitted() < pace.lastToFinish(); i++) {
          if (loop.awaitEnd(STOP_CHECK)) {
            break;
          }
        }
      } finally {
        loop.stop();
      }
    }
  }

  private BatchLoop start(BatchWriter writer, Checkpoint checkpoint) throws TimeoutException {
    PlannedSource first = flow.inputs().get(0);
    Optional<RowwiseQuery> rowwise = RowwiseQuery.of(work.query(), first.columns());
    if (rowwise.isPresent()) {
      return new RowwiseLoop(
              station,
              rowwise.get(),
              open(0, first.key()),
              pace.follows(),
              (rows, batch) -> seal(writer, rows, batch))
          .start();
    }
    return new BatchLoop.OfSpark(
        late.watch(new TableQuery(work.query()).lookingUp(table -> lookups.rows(flow, table)))
            .writeStream()
            .option("checkpointLocation", checkpoint.path())
            .outputMode(flow.output().outputMode().toString())
            .trigger(
                pace.follows()
                    ? Trigger.ProcessingTime(
                        station.sink().factory().trigger().interval().toMillis())
                    : Trigger.AvailableNow())
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>)
                    (rows, batch) -> {
                      if (!isReplay(batch)) {
                        late.startBatch();
                      }
                      seal(writer, rows, batch);
                    })
            .start());
  }

  @Override
  public StreamInput open(int index, String source) {
    if (index != inputs.size() || !flow.inputs().get(index).key().equals(source)) {
      throw new AssertionError("Cannot match Spark's input to the plan: " + index + " " + source);
    }
    inputs.add(new FeedInput(station, index, pace, redrive));
    return inputs.get(index);
  }

  private void seal(BatchWriter writer, Dataset<Row> rows, long batch) throws IOException {
    if (isReplay(batch)) {
      if (pace.rebuildsState()) {
        Frames.drain(rows);
      }
      pace.replayed();
    } else {
      sealer.seal(writer, rows, this::origin, redrive == null ? null : redrive.amendment());
      if (redrive != null) {
        redrive.sealed();
      }
      if (isSpent()) {
        pace.end();
      }
    }
    lookups = new Round();
  }

  private boolean isReplay(long batch) {
    return batch <= station.outbox().lastQueryBatch();
  }

  private Sealer.Origin origin(Consumer<String> deadLetters) {
    return new Sealer.Origin(
        inputs.stream().map(input -> input.finishBatch(deadLetters)).toList(),
        lookups.versions(flow),
        null,
        late.finishBatch());
  }
}
