package dev.outfall.engine.plan;

import dev.outfall.api.sink.Terms;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * A sink with the flows that feed it.
 *
 * @param columns all that it has ever been given, and all that its flows give now
 */
public record PlannedSink(
    SinkFactory factory,
    StructType columns,
    Terms terms,
    boolean commitsWholeBatches,
    List<PlannedFlow> flows) {}
