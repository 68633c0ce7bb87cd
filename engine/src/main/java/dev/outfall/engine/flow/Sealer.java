package dev.outfall.engine.flow;

import dev.outfall.api.Identifiers;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.FlowId;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.ShardFile;
import dev.outfall.engine.outbox.ShardWriter;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.StreamInput;
import dev.outfall.engine.storage.FlowRecord;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Writes each batch of one started query to the outbox. It runs on the query's thread. */
final class Sealer implements StreamInput.Opener {
  private final PlannedFlow flow;
  private final PlannedSink sink;
  private final Outbox outbox;
  private final RunContext run;
  private final Failure.Action awaitRoom;
  private final Runnable progressed;
  private final FlowId id;
  private final long generation;
  private final List<FeedInput> inputs = new ArrayList<>();
  private boolean rebuildsState;
  private boolean columnsStored;
  private int idleInputs;

  /**
   * Prepares to seal.
   *
   * @param rebuildsState whether Spark will first replay a sealed batch whose state it must rewrite
   * @param progressed is told of each sealed batch, and of finding nothing to read
   */
  Sealer(
      PlannedFlow flow,
      PlannedSink sink,
      Outbox outbox,
      RunContext run,
      boolean rebuildsState,
      Failure.Action awaitRoom,
      Runnable progressed)
      throws IOException {
    this.flow = flow;
    this.sink = sink;
    this.outbox = outbox;
    this.run = run;
    this.rebuildsState = rebuildsState;
    this.awaitRoom = awaitRoom;
    this.progressed = progressed;
    this.id = flow.folder().id(run.pipeline());
    this.generation = flow.folder().record().orElseThrow().generation();
  }

  @Override
  public StreamInput open(int index, String source) {
    PlannedSource planned = flow.inputs().get(index);
    if (index != inputs.size() || !planned.key().equals(source)) {
      throw new AssertionError("Cannot match Spark's input to the plan: " + index + " " + source);
    }
    Manifest.Input sealed =
        outbox
            .last()
            .map(last -> last.inputs().get(index))
            .orElse(new Manifest.Input(source, null, 0, 0));
    inputs.add(
        new FeedInput(
            planned,
            flow.folder().checkpoint().resolve("sources/" + index),
            sealed,
            this,
            run,
            id));
    return inputs.get(index);
  }

  boolean rebuildsState() {
    return rebuildsState;
  }

  Location nextShards() {
    return flow.folder().shards(outbox.lastBatch() + 1);
  }

  void awaitRoom() {
    Failure.outside(awaitRoom);
  }

  /**
   * Hears that an input has nothing new. Once each has answered, the outage that ended the last
   * query is over.
   */
  void idle() {
    if (++idleInputs == inputs.size()) {
      progressed.run();
    }
  }

  void seal(Dataset<Row> rows, long batch) throws IOException {
    if (batch <= outbox.lastBatch()) {
      if (rebuildsState) {
        Frames.drain(rows);
      }
      rebuildsState = false;
      return;
    }
    run.observer().reached(Step.BEFORE_SHARDS, id);
    List<ShardFile> files = writeShards(rows, nextShards(), sink.columns());
    storeInferredColumns();
    run.observer().reached(Step.AFTER_SHARDS, id);
    Manifest manifest = manifest(batch, files);
    outbox.publish(manifest);
    run.observer().reached(Step.AFTER_MANIFEST, id);
    outbox.release(manifest);
    progressed.run();
    run.observer().reached(Step.BEFORE_CHECKPOINT, id);
  }

  private List<ShardFile> writeShards(Dataset<Row> rows, Location folder, StructType columns) {
    Column[] order =
        sink.terms().sortColumns().stream()
            .map(name -> functions.col(Identifiers.quote(name)))
            .toArray(Column[]::new);
    return Frames.map(
            order.length == 0 ? rows : rows.sortWithinPartitions(order),
            encoded -> new ShardWriter(folder, columns).write(encoded).iterator())
        .collect();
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

  private Manifest manifest(long batch, List<ShardFile> files) {
    List<Manifest.Shard> shards =
        IntStream.range(0, files.size())
            .mapToObj(i -> new Manifest.Shard(i, i % sink.terms().lanes(), files.get(i)))
            .toList();
    List<String> deadLetters = new ArrayList<>();
    List<Manifest.Input> positions = new ArrayList<>();
    inputs.forEach(input -> positions.add(input.finishBatch(deadLetters::add)));
    long rows =
        outbox.last().map(Manifest::totalRows).orElse(0L)
            + files.stream().mapToLong(ShardFile::rows).sum();
    long bytes =
        outbox.last().map(Manifest::totalBytes).orElse(0L)
            + files.stream().mapToLong(ShardFile::bytes).sum();
    return new Manifest(
        FlowRecord.randomId(),
        generation,
        batch,
        Instant.now(),
        sink.columns().json(),
        shards,
        positions,
        deadLetters,
        rows,
        bytes);
  }
}
