package dev.outfall.engine.flow;

import dev.outfall.api.RefusedException;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Role;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.spark.ViewInputs;
import dev.outfall.engine.spark.ViewQuery;
import dev.outfall.engine.spark.Weighted;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.table.PipelineTable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Brings one view up to a round's versions of its inputs. Its last batch must have been delivered.
 */
final class ViewRefresh {

  private static final String CHANGES_GONE = "its inputs' changes are no longer kept";

  private final Station station;
  private final Sealer sealer;
  private final Work.Refresh work;
  private final PlannedFlow flow;
  private final boolean isVolatile;
  private @Nullable Map<String, StoredTable.Version> looked;

  ViewRefresh(Station station, Sealer sealer, Work.Refresh work) {
    this.station = station;
    this.sealer = sealer;
    this.work = work;
    this.flow = station.flow();
    this.isVolatile = work.query().isVolatile();
  }

  /** Tells, cheaply, whether there may be something to do. */
  boolean isDue(Round round) {
    return (isVolatile && !station.sink().factory().trigger().interval().isZero())
        || !round.versions(flow).equals(looked);
  }

  void refresh(Round round) throws IOException {
    Inputs inputs =
        new Inputs(round, station.outbox().last().map(Manifest::tables).orElse(Map.of()));
    Optional<String> whyWhole = whyWhole(inputs).or(() -> lostChanges(inputs));
    if (whyWhole.isPresent()) {
      recompute(inputs, "recomputes it, since " + whyWhole.get());
    } else if (isVolatile
        || flow.tables().stream().anyMatch(table -> !inputs.changes(table.name()).isEmpty())) {
      follow(inputs);
    }
    looked = round.versions(flow);
  }

  private Optional<String> whyWhole(Inputs inputs) {
    Manifest.Refresh last = station.outbox().last().map(Manifest::refresh).orElse(null);
    if (last == null || !last.definition().equals(work.definition())) {
      return Optional.of(
          last == null ? Manifest.Refresh.FIRST : "its query or its inputs' columns changed");
    }
    return flow.tables().stream()
        .filter(table -> !inputs.earlier(table).table().equals(inputs.round.version(table).table()))
        .findFirst()
        .map(table -> "'" + Hidden.owner(table.name()) + "' was made anew");
  }

  /** Old changes are not kept for a view that has been out of the pipeline. */
  private Optional<String> lostChanges(Inputs inputs) {
    try {
      flow.tables().forEach(table -> inputs.changes(table.name()));
      return Optional.empty();
    } catch (RefusedException e) {
      return Optional.of(CHANGES_GONE);
    }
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
        Dataset<Row> net = step.get().change().net(station.sink().columns());
        // A row that was dropped when it came is not there to be deleted.
        seal(
            Role.isIn(net.schema())
                ? net.where(Role.PUT.isOfRow().or(isKept().orElse(functions.lit(true))))
                : net,
            inputs,
            true,
            step.get().how());
      }
    } catch (Exception e) {
      // Changes hold rows that are in no version of the view, such as one that came and went, and
      // those may fail.
      Optional<String> why =
          Failure.ofValue(e)
              .map(error -> "its inputs' changes met " + error.getCondition())
              .or(() -> Failure.cause(e, FileNotFoundException.class).map(unused -> CHANGES_GONE));
      if (why.isEmpty() || station.outbox().lastBatch() > sealed) {
        throw e;
      }
      station.outbox().recover();
      recompute(inputs, "recomputes it, since " + why.get());
    }
  }

  private void recompute(Inputs inputs, String how) throws IOException {
    StructType columns = station.sink().columns();
    Dataset<Row> whole = work.query().whole(inputs);
    // Stored rows that a new expectation drops must be deleted, although the query still gives
    // them.
    seal(
        isKept()
            .map(
                kept ->
                    Weighted.between(station.storedRows().where(kept), whole.to(columns))
                        .net(columns)
                        .union(Role.DELETE.of(station.storedRows().where(functions.not(kept)))))
            .orElseGet(() -> station.changeTo(whole).net(columns)),
        inputs,
        false,
        how);
  }

  private Optional<Column> isKept() {
    return Check.keeps(station.sink().checks());
  }

  private void seal(Dataset<Row> change, Inputs inputs, boolean incremental, String how)
      throws IOException {
    Manifest.Refresh refresh =
        new Manifest.Refresh(
            work.definition(),
            List.of(station.table().columns().fieldNames()),
            incremental,
            how,
            inputs.round.start());
    sealer.seal(change, Sealer.Origin.ofTables(inputs.round.versions(flow), refresh));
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
