package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Text;
import dev.outfall.api.option.Option;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.engine.storage.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * Plans the one sink of a caller's streaming query, of which only the columns and the output mode
 * are known.
 */
public final class JobPlanner {
  private JobPlanner() {}

  /**
   * Plans it.
   *
   * @throws InvalidPipelineException with every problem
   */
  public static Plan plan(Workspace workspace, StructType given, OutputMode outputMode)
      throws IOException {
    SinkFactory sink = SinkFactory.all(workspace).get(0);
    List<Diagnostic> problems = new ArrayList<>(workspace.declarations().problems());
    Graph graph = new Graph(workspace, problems::add, new HashSet<>());
    Text name = sink.declared().name();
    Stream.<Option<?>>of(
            CommonOptions.TRIGGER,
            CommonOptions.OUTPUT_MODE,
            CommonOptions.SNAPSHOT,
            CommonOptions.FORCE_APPEND_ONLY,
            CommonOptions.MAX_BACKLOG,
            CommonOptions.RENAMED_FROM)
        .filter(sink.declared().options()::isGiven)
        .forEach(
            option ->
                graph.refuse(
                    name,
                    sink.subject(),
                    "the option '" + option + "' is for pipelines",
                    "remove it: the job's own query decides"));
    String pipeline = workspace.pipelineName();
    workspace
        .storage()
        .pipelineName()
        .filter(stored -> !stored.equals(pipeline))
        .ifPresent(
            stored ->
                graph.refuse(
                    name,
                    sink.subject(),
                    "its destination keeps its receipts under the name '" + stored + "'",
                    "set pipeline.name back"));
    Draft draft =
        new Draft(
            name,
            sink.subject(),
            given,
            (columns, folder) ->
                Optional.of(
                    new Feeding(
                        List.of(),
                        List.of(),
                        output(sink, outputMode, given, columns),
                        new Work.Job())));

    Optional<PlannedSink> planned =
        new TargetPlanner(graph, sink).plan(List.of(draft), columns -> List.of());
    if (!problems.isEmpty()) {
      throw new InvalidPipelineException(problems.stream().distinct().toList());
    }
    return new Plan(
        pipeline,
        List.of(name.place().file()),
        List.of(),
        List.of(),
        List.of(planned.orElseThrow()),
        0);
  }

  private static Output output(
      SinkFactory sink, OutputMode outputMode, StructType given, StructType columns) {
    List<String> key = SinkKey.of(sink, List.of(), given, columns);
    if (sink.mode() == Mode.DEBEZIUM) {
      throw new RefusedException(
          "type = 'debezium' needs each row's earlier values, which a job does not give",
          "write type = 'upsert'");
    } else if (sink.mode() == Mode.UPSERT && key.isEmpty()) {
      throw new RefusedException("type = 'upsert' needs a key", OutputPlanner.NAME_A_KEY);
    } else if (sink.mode() == Mode.OVERWRITE && outputMode != OutputMode.COMPLETE) {
      throw new RefusedException(
          "type = 'overwrite' needs the whole result, and output mode "
              + outputMode
              + " gives a part",
          "use outputMode(\"complete\")");
    } else if (outputMode != OutputMode.APPEND
        && !sink.declared().options().isGiven(CommonOptions.SINK_TYPE)) {
      throw new RefusedException(
          "output mode "
              + outputMode
              + " gives rows again when they change, so the sink needs a type",
          "set type to 'upsert' or 'overwrite'; or to 'append', to keep every version");
    }
    return new Output(sink.mode(), outputMode, key);
  }
}
