package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.spark.QueryShape;
import dev.outfall.engine.spark.StreamInputs;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.storage.Records;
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
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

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
      relations.analyze(subject(flow), flow.query()).ifPresent(query -> queries.put(flow, query));
    }
    List<PlannedSink> sinks = new ArrayList<>();
    for (SinkFactory sink : SinkFactory.all(workspace)) {
      Map<FlowDefinition, Dataset<Row>> own = new LinkedHashMap<>(queries);
      own.keySet().removeIf(flow -> !flow.target().key().equals(sink.key()));
      planSink(sink, own).ifPresent(sinks::add);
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
    return new Plan(workspace.pipelineName(), files, List.copyOf(sources.values()), sinks);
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
                .or(planner::declaredColumns)
                .map(columns -> read.apply(key, columns));
          });
    }
    return new Relations(workspace, streaming, tables, problems::add);
  }

  private Optional<PlannedSink> planSink(
      SinkFactory factory, Map<FlowDefinition, Dataset<Row>> queries) throws IOException {
    problems.addAll(
        requireNonNull(workspace.declarations().sinks().get(factory.key())).checked().problems());
    StructType columns = Columns.sealedBy(Outbox.open(workspace.storage().flows(factory.key())));
    boolean sound = !queries.isEmpty();
    for (Map.Entry<FlowDefinition, Dataset<Row>> flow : queries.entrySet()) {
      try {
        columns =
            Columns.merge(columns, (StructType) Columns.carried("", flow.getValue().schema()));
      } catch (RefusedException e) {
        refuse(flow.getKey(), e.getMessage(), e.hint().orElse(null));
        sound = false;
      }
    }
    if (!sound) {
      return Optional.empty();
    }
    List<PlannedFlow> flows = new ArrayList<>();
    for (Map.Entry<FlowDefinition, Dataset<Row>> flow : queries.entrySet()) {
      planFlow(flow.getKey(), flow.getValue(), columns).ifPresent(flows::add);
    }
    try (Sink sink =
        factory.create(columns, location -> checkNotOwnInput(factory, location, flows))) {
      return Optional.of(
          new PlannedSink(factory, columns, sink.terms(), sink instanceof BatchSink, flows));
    } catch (InvalidPipelineException e) {
      problems.addAll(e.diagnostics());
      return Optional.empty();
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }

  private void checkNotOwnInput(SinkFactory sink, Location output, List<PlannedFlow> flows) {
    flows.stream()
        .flatMap(flow -> flow.inputs().stream())
        .filter(input -> input.source().covers(output))
        .findFirst()
        .ifPresent(
            input ->
                problems.add(
                    new Diagnostic(
                        requireNonNull(workspace.declarations().sinks().get(sink.key()))
                            .name()
                            .place(),
                        "sink '"
                            + sink.name()
                            + "' writes to "
                            + output.label()
                            + ", where its source '"
                            + input.name()
                            + "' would read the rows again",
                        "write outside the source's path")));
  }

  private Optional<PlannedFlow> planFlow(
      FlowDefinition flow, Dataset<Row> query, StructType columns) throws IOException {
    if (!query.isStreaming()) {
      refuse(flow, "its query reads no source", "a sink takes the new rows of a stream");
      return Optional.empty();
    }
    QueryShape shape;
    try {
      shape = QueryShape.of(query);
    } catch (RefusedException e) {
      refuse(flow, e.getMessage(), e.hint().orElse(null));
      return Optional.empty();
    } catch (AnalysisException e) {
      refuse(
          flow,
          Queries.message(e),
          String.valueOf(e.getCondition()).startsWith("STREAMING_OUTPUT_MODE")
              ? "a sink only appends, so a row of its query must be final once it is computed"
              : null);
      return Optional.empty();
    }
    shape
        .randomBeforeState()
        .ifPresent(
            function ->
                refuse(
                    flow,
                    function
                        + " feeds a stateful operator, and would give it other values after a"
                        + " crash",
                    "compute it afterwards, in an outer query"));
    if (!sources.keySet().containsAll(shape.sources())) {
      return Optional.empty();
    }
    FlowFolder folder = workspace.storage().flow(flow.target().key(), flow.name().key());
    PlannedFlow planned =
        new PlannedFlow(
            flow.name().value(),
            subject(flow),
            folder,
            query.to(columns),
            shape.sources().stream().map(sources::get).toList(),
            shape.statefulOperators(),
            Outbox.open(folder).lastBatch() >= 0);
    if (planned.resumes()) {
      checkResumable(flow, planned);
    }
    return Optional.of(planned);
  }

  private void checkResumable(FlowDefinition flow, PlannedFlow planned) throws IOException {
    FlowRecord stored =
        planned
            .folder()
            .record()
            .orElseThrow(() -> Records.damaged(planned.folder().root(), "flow.json is missing"));
    String remedy =
        "undo the change; or start from the beginning under a new name, with an empty destination";
    if (!stored.inputs().equals(planned.recordedInputs())) {
      refuse(
          flow,
          "it has been reading "
              + describe(stored.inputs())
              + ", and cannot go on with "
              + describe(planned.recordedInputs()),
          remedy);
    } else if (!stored.statefulOperators().equals(planned.statefulOperators())) {
      refuse(
          flow,
          "its stored state is for "
              + stored.statefulOperators()
              + ", and does not fit "
              + planned.statefulOperators(),
          remedy);
    }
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

  private static String describe(List<FlowRecord.Input> inputs) {
    return inputs.stream()
        .map(input -> "'" + input.source() + "' (" + input.identity() + ")")
        .collect(Collectors.joining(" and "));
  }

  private void refuse(FlowDefinition flow, String message, @Nullable String hint) {
    problems.add(new Diagnostic(flow.name().place(), subject(flow) + ": " + message, hint));
  }

  private static String subject(FlowDefinition flow) {
    return (flow.name().key().equals(flow.target().key()) ? "sink '" : "flow '")
        + flow.name()
        + "'";
  }
}
