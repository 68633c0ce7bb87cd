package dev.outfall.engine.flow;

import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Doorbell;
import dev.outfall.engine.outbox.Amendment;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.Role;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Seals a repair for a flow that is not running. */
public final class RepairSealing {
  private RepairSealing() {}

  /** Takes rows in the sink's columns, whose last column may be their {@link Role}. */
  public static void seal(RunContext run, PlannedSink sink, PlannedFlow flow, Dataset<Row> rows)
      throws IOException {
    Station station =
        new Station(flow, sink, Outbox.open(flow.folder()), new Doorbell(), () -> true, run);
    Sealer sealer = new Sealer(station);
    sealer.recover();
    sealer.amend(
        new ShardSealing(station)::writeReady,
        rows,
        List.of(),
        Amendment.repair(sealer.nextBatch()));
  }
}
