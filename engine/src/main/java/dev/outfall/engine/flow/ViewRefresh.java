package dev.outfall.engine.flow;

import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.ViewInputs;
import dev.outfall.engine.spark.ViewQuery;
import dev.outfall.engine.spark.Weighted;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one view up to a round's versions of its inputs. Its last batch must have been delivered.
 */
final class ViewRefresh {
  private static final Logger LOG = LoggerFactory.getLogger(ViewRefresh.class);

  private final Station station;
  private final Sealer sealer;
  private final Work.Refresh work;
  private final PlannedFlow flow;
  private final boolean isVolatile;
  private @Nullable Map<String, StoredTable.Version> looked;
  private Instant lookedAt = Instant.MIN;

  ViewRefresh(Station station, Sealer sealer, Work.Refresh work) {
    this.station = station;
    this.sealer = sealer;
    this.work = work;
    this.flow = station.flow();
    this.isVolatile = work.query().isVolatile();
  }

  /** Tells, cheaply, whether there may be something to do. */
  boolean isDue(Round round) {
    Duration interval = station.sink().factory().trigger().interval();
    return !round.start().isBefore(lookedAt.plus(interval))
        && ((isVolatile && !interval.isZero()) || !round.versions(flow).equals(looked));
  }

  void refresh(Round round) throws IOException {
    Inputs inputs =
        new Inputs(round, station.outbox().last().map(Manifest::tables).orElse(Map.of()));
    Optional<String> whyWhole = whyWhole(inputs);
    if (whyWhole.isPresent()) {
      recompute(inputs, "recomputes it, since " + whyWhole.get());
    } else if (isVolatile
        || flow.tables().stream().anyMatch(table -> !inputs.changes(table.name()).isEmpty())) {
      follow(inputs);
    }
    looked = round.versions(flow);
    lookedAt = round.start();
  }

  private Optional<String> whyWhole(Inputs inputs) {
    Manifest.Refresh last = station.outbox().last().map(Manifest::refresh).orElse(null);
    if (last == null || !last.definition().equals(work.definition())) {
      return Optional.of(last == null ? "it is new" : "its query or its inputs' columns changed");
    }
    return flow.tables().stream()
        .filter(table -> !inputs.earlier(table).table().equals(inputs.round.version(table).table()))
        .findFirst()
        .map(table -> "'" + Hidden.owner(table.name()) + "' was made anew");
  }

  private void follow(Inputs inputs) throws IOException {
    if (!work.query().isIncremental()) {
      recompute(inputs, work.query().describe());
      return;
    }
    long sealed = station.outbox().lastBatch();
    try {
      Optional<ViewQuery.Step> step = work.query().step(inputs, station::storedRows);
      if (step.isPresent()) {
        seal(step.get().change(), inputs, true, step.get().how());
      }
    } catch (Exception e) {
      // Changes hold rows that are in no version of the view, such as one that came and went, and
      // those may fail.
      Optional<SparkThrowable> ofRow = Failure.ofValue(e);
      if (ofRow.isEmpty() || station.outbox().lastBatch() > sealed) {
        throw e;
      }
      LOG.info("Recomputing {} after {}", flow.subject(), ofRow.get().getCondition());
      station.outbox().recover();
      recompute(
          inputs, "recomputes it, since its inputs' changes met " + ofRow.get().getCondition());
    }
  }

  private void recompute(Inputs inputs, String how) throws IOException {
    seal(station.changeTo(work.query().whole(inputs)), inputs, false, how);
  }

  private void seal(Weighted change, Inputs inputs, boolean incremental, String how)
      throws IOException {
    Manifest.Refresh refresh =
        new Manifest.Refresh(
            work.definition(),
            List.of(station.table().columns().fieldNames()),
            incremental,
            how,
            inputs.round.start());
    sealer.seal(
        change.net(station.sink().columns()),
        Sealer.Origin.ofTables(inputs.round.versions(flow), refresh));
  }

  private final class Inputs implements ViewInputs {
    private final Round round;
    private final Map<String, StoredTable.Version> before;
    private final Map<String, StoredTable.Changes> changes = new HashMap<>();

    Inputs(Round round, Map<String, StoredTable.Version> before) {
      this.round = round;
      this.before = before;
    }

    StoredTable.Version earlier(PipelineTable table) {
      return before.getOrDefault(table.name(), PipelineTable.MISSING);
    }

    @Override
    public Dataset<Row> before(String name) {
      return flow.table(name).rows(earlier(flow.table(name)));
    }

    @Override
    public Dataset<Row> now(String name) {
      return round.rows(flow, name);
    }

    @Override
    public StoredTable.Changes changes(String name) {
      PipelineTable table = flow.table(name);
      return changes.computeIfAbsent(
          name, unused -> table.changes(earlier(table), round.version(table), table.columns()));
    }
  }
}
