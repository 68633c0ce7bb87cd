package dev.outfall.engine.flow;

import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Mode;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.ShardFile;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.LateRows;
import dev.outfall.engine.spark.StreamInput;
import dev.outfall.engine.storage.FlowRecord;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Writes each batch of one started query to the outbox. It runs on the query's thread. */
final class Sealer implements StreamInput.Opener {
  private final PlannedFlow flow;
  private final Outbox outbox;
  private final RunContext run;
  private final Pace pace;
  private final BatchWriter writer;
  private final LateRows late;
  private final FlowId id;
  private final long generation;
  private final List<FeedInput> inputs = new ArrayList<>();
  private boolean columnsStored;

  Sealer(
      PlannedFlow flow,
      Outbox outbox,
      RunContext run,
      Pace pace,
      BatchWriter writer,
      LateRows late,
      long generation) {
    this.flow = flow;
    this.outbox = outbox;
    this.run = run;
    this.pace = pace;
    this.writer = writer;
    this.late = late;
    this.id = flow.folder().id(run.pipeline());
    this.generation = generation;
  }

  @Override
  public StreamInput open(int index, String source) {
    if (index != inputs.size() || !flow.inputs().get(index).key().equals(source)) {
      throw new AssertionError("Cannot match Spark's input to the plan: " + index + " " + source);
    }
    inputs.add(new FeedInput(flow, index, outbox, pace, run));
    return inputs.get(index);
  }

  void seal(Dataset<Row> rows, long batch, StructType columns) throws IOException {
    if (batch <= outbox.lastBatch()) {
      if (pace.rebuildsState()) {
        Frames.drain(rows);
      }
      pace.replayed();
      return;
    }
    run.observer().reached(Step.BEFORE_SHARDS, id);
    late.startBatch();
    BatchWriter.Written written = writer.write(rows, batch);
    storeInferredColumns();
    run.observer().reached(Step.AFTER_SHARDS, id);
    long lateRows = late.finishBatch();
    Manifest manifest = manifest(batch, columns, written, lateRows);
    outbox.publish(manifest);
    run.observer().reached(Step.AFTER_MANIFEST, id);
    outbox.release(manifest);
    if (lateRows > 0) {
      run.board()
          .warn(
              flow.subject()
                  + ": rows came behind the watermark and were left out; 'outfall status' counts"
                  + " them, and a longer delay would wait for such rows");
    }
    pace.sealed();
    run.observer().reached(Step.BEFORE_CHECKPOINT, id);
  }

  /**
   * Waits for a batch that worked, so that a guess from a file which is then mended is not kept.
   */
  private void storeInferredColumns() throws IOException {
    for (PlannedSource source : flow.inputs()) {
      if (source.inferred() && !columnsStored) {
        run.storage().saveInferredColumns(source.key(), source.identity(), source.columns());
      }
    }
    columnsStored = true;
  }

  private Manifest manifest(
      long batch, StructType columns, BatchWriter.Written written, long lateRows) {
    List<String> deadLetters = new ArrayList<>(written.deadLetters());
    List<Manifest.Input> positions = new ArrayList<>();
    inputs.forEach(input -> positions.add(input.finishBatch(deadLetters::add)));
    List<ShardFile> files = written.shards().stream().map(Manifest.Shard::file).toList();
    long rows =
        files.stream().mapToLong(ShardFile::rows).sum()
            + written.sent().committed()
            + written.sent().rejected();
    Optional<Manifest> before = outbox.last();
    return new Manifest(
        FlowRecord.randomId(),
        generation,
        batch,
        Instant.now(),
        columns.json(),
        flow.output().mode() == Mode.OVERWRITE,
        written.shards(),
        written.sent(),
        positions,
        deadLetters,
        before.map(Manifest::totalRows).orElse(0L) + rows,
        before.map(Manifest::totalBytes).orElse(0L)
            + files.stream().mapToLong(ShardFile::bytes).sum(),
        before.map(Manifest::totalLate).orElse(0L) + lateRows);
  }
}
