package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.TableDefinition;
import dev.outfall.api.source.SnapshotSource;
import dev.outfall.api.source.Source;
import dev.outfall.engine.letters.DeadLetterSource;
import dev.outfall.engine.letters.DeadLetterTable;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.spark.StreamInputs;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Plans each source and table when a query first reads it, and says what it is to that query. */
final class TablePlanner implements Relations.Resolver {
  private final Graph graph;
  private final Sources sources;
  private final Map<String, Optional<Dataset<Row>>> streams = new HashMap<>();
  private final Map<String, TableDefinition> definitions = new LinkedHashMap<>();
  private final Map<String, Optional<PipelineTable>> planned = new HashMap<>();

  TablePlanner(Graph graph, Sources sources) {
    this.graph = graph;
    this.sources = sources;
    graph
        .workspace()
        .declarations()
        .pipeline()
        .tables()
        .forEach(table -> definitions.putIfAbsent(table.name().key(), table));
  }

  @Override
  public Set<String> names() {
    Set<String> names = new LinkedHashSet<>(sources.names());
    names.addAll(definitions.keySet());
    names.add(Declarations.DEAD_LETTERS);
    return names;
  }

  @Override
  public Optional<Dataset<Row>> open(
      Relations relations, String name, Relations.Scope scope, boolean asStream)
      throws IOException {
    if (sources.names().contains(name)) {
      return ofSource(name, scope, asStream);
    } else if (!definitions.containsKey(name)) {
      return Optional.of(deadLetters(scope));
    }
    Optional<PipelineTable> table =
        once(name, () -> plan(relations, requireNonNull(definitions.get(name))));
    if (table.isEmpty() || !asStream) {
      return table.map(PipelineTable::placeholder);
    }
    if (scope == Relations.Scope.WHOLE) {
      throw new RefusedException(
          "it reads tables whole, and so cannot read STREAM " + name, "remove STREAM");
    } else if (table.get().layout().takesDeletes()) {
      throw notAStream(name);
    }
    return Optional.of(StreamInputs.stream(graph.spark(), name, table.get().columns()));
  }

  /** Returns the table for which a name stands, once a query of streams has read it. */
  Optional<PipelineTable> behind(String name) {
    return planned.getOrDefault(
        definitions.containsKey(name) ? name : Hidden.name(name, "table"), Optional.empty());
  }

  private Optional<Dataset<Row>> ofSource(String name, Relations.Scope scope, boolean asStream)
      throws IOException {
    Optional<Dataset<Row>> stream =
        streams.computeIfAbsent(
            name,
            unused ->
                sources.rows(name, columns -> StreamInputs.stream(graph.spark(), name, columns)));
    PlannedSource source = graph.sources().get(name);
    boolean isTable =
        source != null
            && (source.source() instanceof SnapshotSource
                || (!sources.key(name).isEmpty() && !asStream));
    if (stream.isEmpty() || (scope == Relations.Scope.STREAMS && !isTable)) {
      return stream;
    }
    if (source == null) {
      return Optional.empty();
    }
    if (isTable && asStream) {
      throw notAStream(name);
    }
    TableSpec spec = TableSpec.hidden(sources.declared(name), isTable ? "table" : "history");
    return once(
            spec.name().key(),
            () -> {
              if (source.source() instanceof SnapshotSource snapshot) {
                Feeding feeding =
                    new Feeding(
                        List.of(source),
                        List.of(),
                        Output.ROWS,
                        new Work.Snapshot(snapshot.refresh()));
                return spec.takingDeletes()
                    .plan(
                        graph,
                        List.of(
                            new Draft(
                                spec.name(),
                                spec.subject(),
                                source.columns(),
                                (columns, folder) -> Optional.of(feeding))),
                        PipelineTable.Key.NONE,
                        List.of());
              } else if (isTable) {
                return new CdcPlanner(graph, spec).plan(stream.get(), sources.key(name));
              }
              Draft all =
                  new StreamDrafts(graph, spec.factory(graph.workspace()))
                      .stream(spec.name(), spec.subject(), stream.get(), Optional.empty());
              return spec.plan(graph, List.of(all), PipelineTable.Key.NONE, List.of());
            })
        .map(PipelineTable::placeholder);
  }

  private Dataset<Row> deadLetters(Relations.Scope scope) {
    String name = Declarations.DEAD_LETTERS;
    if (scope == Relations.Scope.WHOLE) {
      throw new RefusedException(
          "it reads tables whole, and " + name + " is a stream here",
          "read it into a streaming table, and use that");
    }
    Source letters = new DeadLetterSource(graph.workspace().storage());
    graph
        .sources()
        .putIfAbsent(
            name,
            new PlannedSource(
                name, letters.identity(), 0, letters, DeadLetterTable.COLUMNS, false, false));
    return streams
        .computeIfAbsent(
            name,
            unused ->
                Optional.of(StreamInputs.stream(graph.spark(), name, DeadLetterTable.COLUMNS)))
        .orElseThrow();
  }

  private static RefusedException notAStream(String name) {
    return new RefusedException(
        "the rows of '" + name + "' can change or vanish, so it is no stream",
        "read it without STREAM: a view or sink then follows its changes");
  }

  private Optional<PipelineTable> plan(Relations relations, TableDefinition table)
      throws IOException {
    DeclaredTable declared =
        requireNonNull(graph.workspace().declarations().tables().get(table.name().key()));
    Optional<TableSpec> spec = declared.spec(graph);
    if (spec.isEmpty()) {
      return Optional.empty();
    }
    if (table.viewQuery().isPresent()) {
      Optional<Dataset<Row>> query =
          relations.analyze(spec.get().subject(), table.viewQuery().get(), Relations.Scope.WHOLE);
      return query.isEmpty()
          ? Optional.empty()
          : new ViewPlanner(graph, spec.get()).plan(table.viewQuery().get(), query.get());
    }
    List<Draft> drafts = new ArrayList<>();
    for (FlowDefinition flow : graph.workspace().declarations().flowsInto(table.name().key())) {
      String subject = StreamDrafts.subject(flow, spec.get().subject());
      if (flow.form() instanceof FlowDefinition.AutoCdc cdc) {
        return new CdcPlanner(graph, spec.get()).plan(relations, flow, subject, cdc);
      }
      try {
        draft(relations, spec.get(), flow, subject).ifPresent(drafts::add);
      } catch (AnalysisException e) {
        graph.refuse(
            flow.name(), subject, Queries.message(e), "CAST the column to its declared type");
      }
    }
    return spec.get().plan(graph, drafts, PipelineTable.Key.NONE, List.of());
  }

  private Optional<Draft> draft(
      Relations relations, TableSpec spec, FlowDefinition flow, String subject)
      throws AnalysisException {
    boolean once = flow.form() instanceof FlowDefinition.InsertOnce;
    StreamDrafts drafts = new StreamDrafts(graph, spec.factory(graph.workspace()));
    return relations
        .analyze(subject, flow.query(), once ? Relations.Scope.WHOLE : Relations.Scope.STREAMS)
        .map(spec::fit)
        .map(
            query ->
                once
                    ? drafts.backfill(flow.name(), subject, query)
                    : drafts.stream(flow.name(), subject, query, Optional.empty()));
  }

  private interface Planning {
    Optional<PipelineTable> run() throws IOException;
  }

  private Optional<PipelineTable> once(String name, Planning planning) throws IOException {
    if (!planned.containsKey(name)) {
      planned.put(name, planning.run());
    }
    return requireNonNull(planned.get(name));
  }
}
