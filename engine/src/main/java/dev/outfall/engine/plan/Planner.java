package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.TableDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.engine.letters.DeadLetterSource;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.EmbeddedSpark;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * Checks a whole pipeline against Spark and the storage. It writes nothing and calls no
 * destination.
 */
public final class Planner {
  private final Workspace workspace;
  private final Graph graph;
  private final Sources sources;
  private final List<Diagnostic> problems = new ArrayList<>();
  private final Set<String> unfit = new TreeSet<>();

  /**
   * Prepares to plan once.
   *
   * @param grown by source, the columns that running flows have found
   */
  public Planner(Workspace workspace, Map<String, StructType> grown) {
    this.workspace = workspace;
    this.graph = new Graph(workspace, problems::add, unfit);
    this.sources = new Sources(graph, grown);
    problems.addAll(workspace.declarations().problems());
  }

  /**
   * Plans the pipeline.
   *
   * @throws InvalidPipelineException with every problem that was found
   */
  public Plan plan() throws IOException {
    TablePlanner tables = new TablePlanner(graph, sources);
    Relations relations = new Relations(workspace, tables, problems::add);
    relations.defineAll();
    List<PlannedSink> sinks = new ArrayList<>();
    for (SinkFactory sink : SinkFactory.all(workspace)) {
      new SinkPlanner(graph, relations, tables, sink).plan().ifPresent(sinks::add);
    }
    checkStrayFlows(relations);
    checkName();
    throwProblems();
    Pipeline pipeline = workspace.declarations().pipeline();
    List<String> files =
        Stream.concat(
                pipeline.sinks().stream().map(SinkDefinition::name),
                pipeline.tables().stream().map(TableDefinition::name))
            .map(name -> new File(name.place().file()).getName())
            .distinct()
            .toList();
    if (files.isEmpty()) {
      throw new RefusedException(
          "the pipeline has no sink or table",
          "add one: CREATE SINK name FROM relation WITH (connector = 'console')");
    }
    Plan whole =
        new Plan(
            workspace.pipelineName(),
            files,
            List.copyOf(graph.sources().values()),
            List.copyOf(graph.tables().values()),
            sinks,
            liveTasks(sinks));
    // A hidden table is kept up only while something reads it.
    Set<String> read =
        whole.withUpstream(
            whole.targets().stream()
                .filter(target -> !target.factory().isHidden())
                .flatMap(target -> target.flows().stream())
                .flatMap(flow -> flow.upstream().stream())
                .toList());
    Plan plan =
        whole.only(target -> !target.factory().isHidden() || read.contains(target.factory().key()));
    for (PlannedSource source : plan.sources()) {
      if (source.source() instanceof DeadLetterSource letters) {
        letters.leaveOut(plan.fedByDeadLetters());
      }
    }
    return plan;
  }

  /** Returns the tables and sinks that {@link #plan} has refused for what they have stored. */
  public Set<String> unfit() {
    return unfit;
  }

  /** A flow with no target has been reported, and its query may have problems of its own. */
  private void checkStrayFlows(Relations relations) {
    Declarations declared = workspace.declarations();
    declared.pipeline().flows().stream()
        .filter(
            flow ->
                !declared.sinks().containsKey(flow.target().key())
                    && !declared.tables().containsKey(flow.target().key()))
        .forEach(
            flow ->
                relations.analyze(
                    "flow '" + flow.name() + "'", flow.query(), Relations.Scope.STREAMS));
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
   * @param stored what it can read in place of a source, or besides sources and views
   * @param readWhole gives a source's rows as they are now
   */
  public Dataset<Row> planQuery(
      Text query,
      Map<String, Supplier<Dataset<Row>>> stored,
      Function<PlannedSource, Dataset<Row>> readWhole) {
    Relations.Resolver present =
        new Relations.Resolver() {
          @Override
          public Set<String> names() {
            Set<String> names = new LinkedHashSet<>(stored.keySet());
            names.addAll(sources.names());
            return names;
          }

          @Override
          public Optional<Dataset<Row>> open(
              Relations relations, String name, Relations.Scope scope, boolean asStream) {
            if (stored.containsKey(name) && !(asStream && sources.names().contains(name))) {
              return Optional.of(stored.get(name).get());
            }
            List<String> key = sources.key(name);
            return sources
                .rows(
                    name,
                    columns ->
                        Optional.ofNullable(graph.sources().get(name))
                            .map(readWhole)
                            .orElseGet(
                                () -> workspace.spark().createDataFrame(List.<Row>of(), columns)))
                .map(rows -> key.isEmpty() || asStream ? rows : CdcPlanner.latest(rows, key));
          }
        };
    Optional<Dataset<Row>> rows =
        new Relations(workspace, present, problems::add)
            .analyze("the query", Query.sql(query), Relations.Scope.WHOLE);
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
