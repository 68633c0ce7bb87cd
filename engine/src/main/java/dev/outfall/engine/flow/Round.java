package dev.outfall.engine.flow;

import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.table.PipelineTable;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One moment's versions of the tables. Each is fixed when it is first asked for, so all who ask see
 * the same.
 */
final class Round {
  private final Instant start = Instant.now();
  private final Map<String, StoredTable.Version> versions;

  Round() {
    this(Map.of());
  }

  /** Starts with some versions that were fixed before. */
  Round(Map<String, StoredTable.Version> fixed) {
    versions = new ConcurrentHashMap<>(fixed);
  }

  Instant start() {
    return start;
  }

  StoredTable.Version version(PipelineTable table) {
    return versions.computeIfAbsent(table.name(), unused -> table.latest());
  }

  /** Returns the versions of the tables that a flow reads whole or by their changes. */
  Map<String, StoredTable.Version> versions(PlannedFlow flow) {
    return flow.tables().stream().collect(Collectors.toMap(PipelineTable::name, this::version));
  }

  Dataset<Row> rows(PlannedFlow flow, String name) {
    PipelineTable table = flow.table(name);
    return table.rows(version(table));
  }
}
