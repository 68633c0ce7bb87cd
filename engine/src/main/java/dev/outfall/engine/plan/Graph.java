package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.model.Text;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.table.PipelineTable;
import dev.outfall.engine.table.TableSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** What has been planned so far. Names are as the storage has them. */
final class Graph {
  private final Workspace workspace;
  private final Consumer<Diagnostic> problems;
  private final Map<String, PlannedSource> sources = new LinkedHashMap<>();
  private final Map<String, PlannedTable> tables = new LinkedHashMap<>();
  private final Set<String> unfit;

  Graph(Workspace workspace, Consumer<Diagnostic> problems, Set<String> unfit) {
    this.unfit = unfit;
    this.workspace = workspace;
    this.problems = problems;
  }

  Workspace workspace() {
    return workspace;
  }

  SparkSession spark() {
    return workspace.spark();
  }

  void report(Diagnostic problem) {
    problems.accept(problem);
  }

  /** Reports a problem with something, at a place in its text, and gives nothing. */
  <T> Optional<T> refuse(Text at, String subject, String message, @Nullable String hint) {
    report(new Diagnostic(at.place(), subject + ": " + message, hint));
    return Optional.empty();
  }

  /** Notes that a problem is one with what a table or sink has stored. */
  void needsRefresh(SinkFactory target) {
    unfit.add(target.owner());
  }

  /** Returns the sources that are sound. */
  Map<String, PlannedSource> sources() {
    return sources;
  }

  /** Returns the tables that are sound, each after those that it reads. */
  Map<String, PlannedTable> tables() {
    return tables;
  }

  PipelineTable table(String name) {
    return requireNonNull(tables.get(name)).table();
  }

  List<PipelineTable> tables(List<String> names) {
    return names.stream().map(this::table).toList();
  }

  /** Returns a stream that a query reads, unless it has a problem. */
  Optional<PlannedSource> stream(String name, FlowFolder reader) {
    return Optional.ofNullable(sources.get(name))
        .or(
            () ->
                Optional.ofNullable(tables.get(name))
                    .map(PlannedTable::table)
                    .map(
                        table ->
                            new PlannedSource(
                                name,
                                FlowRecord.Input.ofTable(name).identity(),
                                0,
                                new TableSource(table, reader),
                                table.columns(),
                                false,
                                false)));
  }
}
