package dev.outfall.engine.plan;

import dev.outfall.api.sink.ChangeEvents;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Terms;
import dev.outfall.engine.spark.Check;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * A sink, or the writer of one of the pipeline's tables, with the flows that feed it.
 *
 * @param columns all that it has ever been given, and all that its flows give now
 */
public record PlannedSink(
    SinkFactory factory,
    StructType columns,
    Terms terms,
    boolean commitsWholeBatches,
    List<Check> checks,
    List<PlannedFlow> flows) {
  /** Returns the columns of its flows' rows, which a sink of change events wraps. */
  public StructType rowColumns() {
    return factory.mode() == Mode.DEBEZIUM ? ChangeEvents.rowType(columns) : columns;
  }
}
