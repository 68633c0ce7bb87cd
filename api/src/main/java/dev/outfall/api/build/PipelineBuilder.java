package dev.outfall.api.build;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.connector.Connector;
import dev.outfall.api.model.DatasetQuery;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.api.run.Launch;
import dev.outfall.api.run.Launcher;
import dev.outfall.api.run.PipelineRunner;
import dev.outfall.api.sink.BatchFunction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Collects a pipeline's declarations, which may come in any order. It is for one thread. */
public final class PipelineBuilder {
  private static final String CONNECTOR = "connector";

  private final Path folder;
  private final List<Setting> settings = new ArrayList<>();
  private final List<SourceBuilder> sources = new ArrayList<>();
  private final List<ViewDefinition> views = new ArrayList<>();
  private final List<TableBuilder> tables = new ArrayList<>();
  private final List<SinkBuilder> sinks = new ArrayList<>();
  private final List<AutoCdcBuilder> changeFlows = new ArrayList<>();

  /** A builder knows its flow only once the caller is done with it. */
  private final List<Supplier<Optional<FlowDefinition>>> flows = new ArrayList<>();

  private final Map<String, String> variables = new HashMap<>();
  private final List<Connector> connectors = new ArrayList<>();
  private String storage = ".outfall";
  private Optional<SparkSession> spark = Optional.empty();

  /** See {@link Outfall#pipeline}. */
  public PipelineBuilder(Path folder) {
    this.folder = folder.toAbsolutePath().normalize();
  }

  /** Adds a setting of the pipeline or of Spark, as {@code SET} does. */
  public PipelineBuilder set(String name, Object value) {
    settings.add(CallSite.setting(name, value));
    return this;
  }

  /**
   * Gives a value to {@code ${NAME}} in options and {@code :NAME} in SQL, as {@code --set} does.
   */
  public PipelineBuilder variable(String name, String value) {
    variables.put(name, value);
    return this;
  }

  /** Says where the pipeline keeps its state, if not in {@code .outfall} in its folder. */
  public PipelineBuilder storage(String path) {
    storage = path;
    return this;
  }

  /** Runs on a copy of this session, with its settings and functions. Outfall never stops it. */
  public PipelineBuilder spark(SparkSession session) {
    spark = Optional.of(session);
    return this;
  }

  /** Adds a source or sink connector that {@link java.util.ServiceLoader} would not find. */
  public PipelineBuilder connector(Connector connector) {
    connectors.add(connector);
    return this;
  }

  public SourceBuilder createSource(String name, String connector) {
    SourceBuilder source = new SourceBuilder(name).option(CONNECTOR, connector);
    sources.add(source);
    return source;
  }

  /** Names a query, and stores nothing. */
  public PipelineBuilder createView(String name, String sql) {
    return addView(name, CallSite.sql(sql));
  }

  public PipelineBuilder createView(String name, DatasetQuery query) {
    return addView(name, CallSite.code(query));
  }

  public TableBuilder createStreamingTable(String name) {
    return add(new TableBuilder(name, false));
  }

  public TableBuilder createMaterializedView(String name) {
    return add(new TableBuilder(name, true));
  }

  public SinkBuilder createSink(String name, String connector) {
    return add(new SinkBuilder(name, Optional.empty()).option(CONNECTOR, connector));
  }

  /** Declares a {@code foreach_batch} sink. */
  public SinkBuilder createSink(String name, BatchFunction function) {
    return add(new SinkBuilder(name, Optional.of(function)).option(CONNECTOR, "foreach_batch"));
  }

  /** Adds a stream's rows to a sink or streaming table, column by column name. */
  public PipelineBuilder appendFlow(String name, String target, String sql) {
    return addFlow(name, target, CallSite.sql(sql), new FlowDefinition.Insert());
  }

  public PipelineBuilder appendFlow(String name, String target, DatasetQuery query) {
    return addFlow(name, target, CallSite.code(query), new FlowDefinition.Insert());
  }

  public PipelineBuilder appendFlow(String name, String target, Dataset<Row> rows) {
    return appendFlow(name, target, new DatasetQuery.Given(rows));
  }

  /** Adds the rows of a query that reads no stream, once: a backfill. */
  public PipelineBuilder appendOnce(String name, String target, String sql) {
    return addFlow(name, target, CallSite.sql(sql), new FlowDefinition.InsertOnce());
  }

  public PipelineBuilder appendOnce(String name, String target, DatasetQuery query) {
    return addFlow(name, target, CallSite.code(query), new FlowDefinition.InsertOnce());
  }

  public PipelineBuilder appendOnce(String name, String target, Dataset<Row> rows) {
    return appendOnce(name, target, new DatasetQuery.Given(rows));
  }

  /** Applies the changes in the named stream to a sink or streaming table. */
  public AutoCdcBuilder autoCdcFlow(String name, String target, String stream) {
    return add(new AutoCdcBuilder(name, target, Query.allOf(CallSite.text(stream), true)));
  }

  public AutoCdcBuilder autoCdcFlow(String name, String target, DatasetQuery changes) {
    return add(new AutoCdcBuilder(name, target, CallSite.code(changes)));
  }

  /** Returns what has been declared so far. */
  public Pipeline model() {
    List<Diagnostic> problems = new ArrayList<>();
    List<Text> unreadable = new ArrayList<>();
    sinks.forEach(sink -> problems.addAll(sink.problems));
    for (TableBuilder table : tables) {
      problems.addAll(table.problems);
      if (table.problem().isPresent()) {
        problems.add(table.problem().get());
        unreadable.add(table.name);
      }
    }
    changeFlows.stream()
        .filter(flow -> flow.definition().isEmpty())
        .forEach(
            flow ->
                problems.add(
                    new Diagnostic(
                        flow.name().place(),
                        "flow '" + flow.name() + "' needs its keys and its sequence",
                        "call keys(...) and sequenceBy(...)")));
    return new Pipeline(
        folder,
        List.copyOf(settings),
        sources.stream().map(SourceBuilder::definition).toList(),
        List.copyOf(views),
        tables.stream()
            .filter(table -> table.problem().isEmpty())
            .map(TableBuilder::definition)
            .toList(),
        sinks.stream().map(SinkBuilder::definition).toList(),
        flows.stream().flatMap(flow -> flow.get().stream()).toList(),
        List.copyOf(unreadable),
        List.copyOf(problems));
  }

  /** Returns the pipeline as it has been declared so far. Nothing starts yet. */
  public PipelineRunner build() {
    return Launcher.find()
        .open(model(), new Launch(storage, Map.copyOf(variables), spark, List.copyOf(connectors)));
  }

  private PipelineBuilder addView(String name, Query query) {
    views.add(new ViewDefinition(CallSite.text(name), query));
    return this;
  }

  private PipelineBuilder addFlow(
      String name, String target, Query query, FlowDefinition.Form form) {
    FlowDefinition flow =
        new FlowDefinition(CallSite.text(name), CallSite.text(target), query, form);
    flows.add(() -> Optional.of(flow));
    return this;
  }

  private TableBuilder add(TableBuilder table) {
    tables.add(table);
    flows.add(table::ownFlow);
    return table;
  }

  private SinkBuilder add(SinkBuilder sink) {
    sinks.add(sink);
    flows.add(sink::ownFlow);
    return sink;
  }

  private AutoCdcBuilder add(AutoCdcBuilder flow) {
    changeFlows.add(flow);
    flows.add(flow::definition);
    return flow;
  }
}
