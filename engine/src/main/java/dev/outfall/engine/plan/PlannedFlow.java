package dev.outfall.engine.plan;

import dev.outfall.engine.spark.StateLayout;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.storage.Output;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A streaming query whose result has its sink's columns.
 *
 * @param subject how messages name it: by its sink, unless it was declared by itself
 * @param inputs in the order in which Spark numbers them
 * @param resumes whether it has sealed a batch before
 */
public record PlannedFlow(
    String name,
    String subject,
    FlowFolder folder,
    Dataset<Row> query,
    List<PlannedSource> inputs,
    List<String> statefulOperators,
    Output output,
    Reduction reduction,
    boolean resumes) {

  /** Returns what the storage is to remember of the flow. */
  public FlowRecord record(long generation) {
    return new FlowRecord(
        generation,
        inputs.stream()
            .map(source -> new FlowRecord.Input(source.key(), source.identity()))
            .toList(),
        statefulOperators,
        StateLayout.feeders(query),
        output);
  }
}
