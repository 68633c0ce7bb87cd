package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.source.LiveSource;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.spark.QueryShape;
import dev.outfall.engine.spark.StateLayout;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Plans one sink and the flows that feed it. */
final class SinkPlanner {
  private final Workspace workspace;
  private final SinkFactory factory;
  private final Map<String, PlannedSource> sources;
  private final Consumer<Diagnostic> problems;

  /**
   * Prepares to plan.
   *
   * @param sources those that are sound
   */
  SinkPlanner(
      Workspace workspace,
      SinkFactory factory,
      Map<String, PlannedSource> sources,
      Consumer<Diagnostic> problems) {
    this.workspace = workspace;
    this.factory = factory;
    this.sources = sources;
    this.problems = problems;
  }

  static String subject(FlowDefinition flow) {
    return (flow.name().key().equals(flow.target().key()) ? "sink '" : "flow '")
        + flow.name()
        + "'";
  }

  Optional<PlannedSink> plan(Map<FlowDefinition, Dataset<Row>> queries) throws IOException {
    factory.declared().checked().problems().forEach(problems);
    Optional<StructType> columns = columns(queries);
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    if (queries.size() > 1 && factory.mode() != Mode.APPEND) {
      refuse(
          "has several flows, whose rows have no order among them",
          "only a sink that appends can take more than one");
    }
    List<PlannedFlow> flows = new ArrayList<>();
    for (Map.Entry<FlowDefinition, Dataset<Row>> flow : queries.entrySet()) {
      try {
        planFlow(flow.getKey(), flow.getValue(), columns.get()).ifPresent(flows::add);
      } catch (RefusedException e) {
        refuse(flow.getKey(), e.getMessage(), e.hint().orElse(null));
      } catch (AnalysisException e) {
        refuse(flow.getKey(), Queries.message(e), null);
      }
    }
    // Without a flow the key is not known, and the connector would only say that it is missing.
    if (flows.isEmpty() && factory.mode() == Mode.UPSERT) {
      return Optional.empty();
    }
    SinkFactory keyed = flows.isEmpty() ? factory : factory.with(flows.get(0).output());
    try (Sink sink = keyed.create(columns.get(), location -> checkNotOwnInput(location, flows))) {
      return Optional.of(
          new PlannedSink(keyed, columns.get(), sink.terms(), sink instanceof BatchSink, flows));
    } catch (InvalidPipelineException e) {
      e.diagnostics().forEach(problems);
      return Optional.empty();
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }

  private Optional<StructType> columns(Map<FlowDefinition, Dataset<Row>> queries)
      throws IOException {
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
    return sound ? Optional.of(columns) : Optional.empty();
  }

  private Optional<PlannedFlow> planFlow(
      FlowDefinition flow, Dataset<Row> query, StructType columns)
      throws IOException, AnalysisException {
    if (!query.isStreaming()) {
      throw new RefusedException(
          "its query reads no source", "a sink takes the new rows of a stream");
    }
    QueryShape shape = new QueryShape(query);
    // What follows would be misleading without the options that it turns on.
    if (Stream.of(CommonOptions.SINK_TYPE, CommonOptions.PRIMARY_KEY, CommonOptions.OUTPUT_MODE)
            .anyMatch(factory.declared().checked()::isMistaken)
        || (factory.declared().connector().isEmpty() && shape.aggregates())) {
      return Optional.empty();
    }
    if (factory.trigger().realTime()) {
      checkRealTime(shape);
    }
    OutputPlanner planner = new OutputPlanner(factory, shape, query.schema());
    Output output = planner.output(columns);
    shape.check(output.outputMode());
    if (!sources.keySet().containsAll(shape.sources())) {
      return Optional.empty();
    }
    FlowFolder folder = workspace.storage().flow(flow.target().key(), flow.name().key());
    Dataset<Row> fitted = query.to(columns);
    PlannedFlow planned =
        new PlannedFlow(
            flow.name().value(),
            subject(flow),
            folder,
            fitted,
            shape.sources().stream().map(sources::get).toList(),
            StateLayout.of(fitted),
            output,
            planner.reduction(output),
            Outbox.open(folder).lastBatch() >= 0);
    Edits.check(planned, factory);
    return Optional.of(planned);
  }

  private void checkRealTime(QueryShape shape) {
    Optional<String> obstacle =
        shape
            .firstReordering()
            .map(step -> "its " + step + " holds rows back")
            .or(
                () ->
                    shape.sources().stream()
                        .map(sources::get)
                        .filter(
                            source -> source != null && !(source.source() instanceof LiveSource))
                        .map(source -> "source '" + source.name() + "' is read in batches")
                        .findFirst())
            .or(
                () ->
                    Optional.of("it reads a source twice")
                        .filter(unused -> shape.repeatsASource()));
    if (obstacle.isPresent()) {
      throw new RefusedException(
          "it cannot run in real time, since " + obstacle.get(),
          "'real_time' is for stateless queries from Kafka to Kafka; without a trigger, a batch"
              + " starts as soon as there is input");
    }
  }

  private void checkNotOwnInput(Location output, List<PlannedFlow> flows) {
    flows.stream()
        .flatMap(flow -> flow.inputs().stream())
        .filter(input -> input.source().covers(output))
        .findFirst()
        .ifPresent(
            input ->
                refuse(
                    "writes to "
                        + output.label()
                        + ", where its source '"
                        + input.name()
                        + "' would read the rows again",
                    "write outside the source's path"));
  }

  private void refuse(String predicate, String hint) {
    problems.accept(
        new Diagnostic(
            factory.declared().name().place(),
            factory.declared().subject() + " " + predicate,
            hint));
  }

  private void refuse(FlowDefinition flow, String message, @Nullable String hint) {
    problems.accept(new Diagnostic(flow.name().place(), subject(flow) + ": " + message, hint));
  }
}
