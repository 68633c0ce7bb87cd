package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.source.SourceConnector;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** The declared sources. Each is set up when it is first needed. */
final class Sources {
  private final Graph graph;
  private final Map<String, StructType> grown;
  private final Map<String, SourceDefinition> definitions = new LinkedHashMap<>();
  private final Map<String, SourcePlanner> planners = new HashMap<>();

  /**
   * Sets up none yet.
   *
   * @param grown by source, the columns that running flows have found
   */
  Sources(Graph graph, Map<String, StructType> grown) {
    this.graph = graph;
    this.grown = grown;
    graph
        .workspace()
        .declarations()
        .pipeline()
        .sources()
        .forEach(source -> definitions.putIfAbsent(source.name().key(), source));
  }

  Set<String> names() {
    return definitions.keySet();
  }

  Declared<SourceConnector> declared(String name) {
    return requireNonNull(graph.workspace().declarations().sources().get(name));
  }

  /** Returns the key of the table that a source's change events describe, if it names one. */
  List<String> key(String name) {
    return planner(name).key();
  }

  /**
   * Returns a source's rows with its watermark. Declared columns are enough, so that queries are
   * checked even if options are wrong.
   */
  Optional<Dataset<Row>> rows(String name, Function<StructType, Dataset<Row>> read) {
    SourcePlanner planner = planner(name);
    return Optional.ofNullable(graph.sources().get(name))
        .map(PlannedSource::columns)
        .or(planner::streamColumns)
        .flatMap(columns -> planner.withWatermark(read.apply(columns)));
  }

  private SourcePlanner planner(String name) {
    return planners.computeIfAbsent(
        name,
        unused -> {
          SourcePlanner planner =
              new SourcePlanner(
                  requireNonNull(definitions.get(name)),
                  declared(name),
                  graph.workspace(),
                  graph::report);
          planner
              .plan(grown.getOrDefault(name, new StructType()))
              .ifPresent(source -> graph.sources().put(name, source));
          return planner;
        });
  }
}
