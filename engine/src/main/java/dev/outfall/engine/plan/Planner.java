package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.EmbeddedSpark;
import dev.outfall.engine.spark.StreamInputs;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * Checks a whole pipeline against Spark and the storage. It writes nothing and calls no
 * destination.
 */
public final class Planner {
  private final Workspace workspace;
  private final Map<String, StructType> grown;
  private final List<Diagnostic> problems = new ArrayList<>();
  private final Map<String, PlannedSource> sources = new LinkedHashMap<>();

  /**
   * Prepares to plan once.
   *
   * @param grown by source, the columns that running flows have found
   */
  public Planner(Workspace workspace, Map<String, StructType> grown) {
    this.workspace = workspace;
    this.grown = grown;
    problems.addAll(workspace.declarations().problems());
  }

  /**
   * Plans the pipeline.
   *
   * @throws InvalidPipelineException with every problem that was found
   */
  public Plan plan() throws IOException {
    Relations relations =
        relations(
            true,
            Map.of(),
            (source, columns) -> StreamInputs.stream(workspace.spark(), source, columns));
    relations.defineAll();
    Map<FlowDefinition, Dataset<Row>> queries = new LinkedHashMap<>();
    for (FlowDefinition flow : workspace.declarations().pipeline().flows()) {
      relations
          .analyze(SinkPlanner.subject(flow), flow.query())
          .ifPresent(query -> queries.put(flow, query));
    }
    List<PlannedSink> sinks = new ArrayList<>();
    for (SinkFactory sink : SinkFactory.all(workspace)) {
      Map<FlowDefinition, Dataset<Row>> own = new LinkedHashMap<>(queries);
      own.keySet().removeIf(flow -> !flow.target().key().equals(sink.key()));
      new SinkPlanner(workspace, sink, sources, problems::add).plan(own).ifPresent(sinks::add);
    }
    checkName();
    throwProblems();
    if (sinks.isEmpty()) {
      throw new RefusedException(
          "the pipeline has no sink",
          "add one: CREATE SINK name FROM relation WITH (connector = 'console')");
    }
    List<String> files =
        workspace.declarations().pipeline().sinks().stream()
            .map(sink -> new File(sink.name().place().file()).getName())
            .distinct()
            .toList();
    return new Plan(
        workspace.pipelineName(), files, List.copyOf(sources.values()), sinks, liveTasks(sinks));
  }

  /** Shares the cores between the real-time inputs, whose tasks never give their slots back. */
  private int liveTasks(List<PlannedSink> sinks) {
    int inputs =
        sinks.stream()
            .filter(sink -> sink.factory().trigger().realTime())
            .flatMap(sink -> sink.flows().stream())
            .mapToInt(flow -> flow.inputs().size())
            .sum();
    if (inputs == 0) {
      return 0;
    }
    // One stays free for the other flows.
    int slots = EmbeddedSpark.taskSlots(workspace.spark()) - 1;
    if (inputs > slots) {
      throw new RefusedException(
          "the real-time flows need " + (inputs + 1) + " task slots, and Spark has " + (slots + 1),
          "SET spark.master = 'local[" + (inputs + 2) + "]'");
    }
    int cores = workspace.spark().sparkContext().defaultParallelism();
    return Math.max(1, Math.min(cores, slots) / inputs);
  }

  /**
   * Plans a query that runs once. Only what it reads has to be sound.
   *
   * @param tables what it can read besides sources and views
   * @param readWhole gives a source's rows as they are now
   */
  public Dataset<Row> planQuery(
      Text query,
      Map<String, Relations.Table> tables,
      Function<PlannedSource, Dataset<Row>> readWhole) {
    Optional<Dataset<Row>> rows =
        relations(
                false,
                tables,
                (source, columns) ->
                    sources.containsKey(source)
                        ? readWhole.apply(sources.get(source))
                        : workspace.spark().createDataFrame(List.<Row>of(), columns))
            .analyze("the query", query);
    throwProblems();
    return rows.orElseThrow();
  }

  /**
   * Fails if the pipeline's text has a problem outside its options and queries.
   *
   * @throws InvalidPipelineException with all such problems
   */
  public void throwProblems() {
    if (!problems.isEmpty()) {
      throw new InvalidPipelineException(
          problems.stream()
              .distinct()
              .sorted(
                  Comparator.comparing((Diagnostic problem) -> problem.place().file())
                      .thenComparing(problem -> problem.place().start()))
              .toList());
    }
  }

  private Relations relations(
      boolean streaming,
      Map<String, Relations.Table> others,
      BiFunction<String, StructType, Dataset<Row>> read) {
    Map<String, Relations.Table> tables = new LinkedHashMap<>(others);
    for (SourceDefinition definition : workspace.declarations().pipeline().sources()) {
      String key = definition.name().key();
      tables.putIfAbsent(
          key,
          () -> {
            SourcePlanner planner =
                new SourcePlanner(
                    definition,
                    requireNonNull(workspace.declarations().sources().get(key)),
                    workspace,
                    problems::add);
            Optional<PlannedSource> source =
                planner.plan(grown.getOrDefault(key, new StructType()));
            source.ifPresent(planned -> sources.put(key, planned));
            return source
                .map(PlannedSource::columns)
                .or(planner::streamColumns)
                .flatMap(columns -> planner.withWatermark(read.apply(key, columns)));
          });
    }
    return new Relations(workspace, streaming, tables, problems::add);
  }

  private void checkName() throws IOException {
    Optional<String> stored = workspace.storage().pipelineName();
    if (stored.isPresent()
        && !stored.get().equals(workspace.pipelineName())
        && Outbox.open(workspace.storage().flows()).stream()
            .anyMatch(outbox -> outbox.lastBatch() >= 0)) {
      problems.add(
          new Diagnostic(
              workspace.declarations().settings().place(CommonOptions.PIPELINE_NAME),
              "this storage belongs to the pipeline '"
                  + stored.get()
                  + "', and its destinations keep their receipts under that name",
              "set the name back, or remove the statement"));
    }
  }
}
