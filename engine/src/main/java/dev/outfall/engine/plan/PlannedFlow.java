package dev.outfall.engine.plan;

import dev.outfall.engine.letters.DeadLetterSource;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.Checkpoint;
import dev.outfall.engine.spark.StateLayout;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.PipelineTable;
import dev.outfall.engine.table.TableSource;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * A flow that is ready to run.
 *
 * @param subject how messages name it: by its target, unless it was declared by itself
 * @param resumes whether it has sealed a batch before
 */
public record PlannedFlow(
    String name, String subject, FlowFolder folder, Feeding feeding, boolean resumes) {
  public List<PlannedSource> inputs() {
    return feeding.inputs();
  }

  public List<PipelineTable> tables() {
    return feeding.tables();
  }

  public PipelineTable table(String name) {
    return tables().stream().filter(table -> table.name().equals(name)).findFirst().orElseThrow();
  }

  public Output output() {
    return feeding.output();
  }

  public Work work() {
    return feeding.work();
  }

  public List<String> statefulOperators() {
    return work() instanceof Work.Stream stream ? stream.statefulOperators() : List.of();
  }

  /** Tells whether Spark must read the last batch of its query again, to rebuild its state. */
  public boolean owesReplay(Outbox outbox) throws IOException {
    return !statefulOperators().isEmpty()
        && new Checkpoint(folder.checkpoint()).lastCommitted() < outbox.lastQueryBatch();
  }

  /** Tells whether, of a key's rows, the one that it reads last wins. */
  public boolean keepsLastRows() {
    return work() instanceof Work.Stream stream && stream.reduction() == Reduction.LAST;
  }

  public boolean readsDeadLetters() {
    return inputs().stream().anyMatch(input -> input.source() instanceof DeadLetterSource);
  }

  /** Returns the tables whose new rows it reads. */
  public List<PipelineTable> streamedTables() {
    return inputs().stream()
        .flatMap(
            input ->
                input.source() instanceof TableSource source
                    ? Stream.of(source.table())
                    : Stream.empty())
        .toList();
  }

  /** Returns the names of all the tables that it reads. */
  public List<String> upstream() {
    return Stream.concat(streamedTables().stream(), tables().stream())
        .map(PipelineTable::name)
        .distinct()
        .toList();
  }

  /** Returns the inputs in which it keeps a position. */
  public List<FlowRecord.Input> recordedInputs() {
    return work() instanceof Work.Changes
        ? tables().stream().map(table -> FlowRecord.Input.ofTable(table.name())).toList()
        // A snapshot is compared with what is stored, wherever that came from.
        : inputs().stream()
            .filter(unused -> work() instanceof Work.Stream)
            .map(source -> new FlowRecord.Input(source.key(), source.identity()))
            .toList();
  }

  /** Returns what the storage is to remember of the flow. */
  public FlowRecord record(long generation, boolean realTime) {
    return new FlowRecord(
        generation,
        work().kind(),
        realTime,
        recordedInputs(),
        statefulOperators(),
        work() instanceof Work.Stream stream ? StateLayout.feeders(stream.query()) : 0,
        output());
  }
}
