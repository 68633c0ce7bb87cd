package dev.outfall.engine.storage;

import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import java.util.List;

/**
 * What a flow's rows mean to its sink.
 *
 * @param outputMode append, unless the query aggregates
 * @param key the names of the sink's key columns, if it has any
 */
public record Output(Mode mode, OutputMode outputMode, List<String> key) {
  /** That of a flow into one of the pipeline's own tables. */
  public static final Output ROWS = new Output(Mode.APPEND, OutputMode.APPEND, List.of());
}
