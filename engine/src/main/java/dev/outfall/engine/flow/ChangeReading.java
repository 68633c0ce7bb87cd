package dev.outfall.engine.flow;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Role;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.ViewQuery;
import dev.outfall.engine.spark.Weighted;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.KeyedChanges;
import dev.outfall.engine.table.PipelineTable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Seals for a sink what has changed in its table since the version that it last sealed. */
final class ChangeReading {
  private final Station station;
  private final Sealer sealer;
  private final Work.Changes work;
  private final PipelineTable table;
  private final StructType columns;
  private final Output output;

  ChangeReading(Station station, Sealer sealer, Work.Changes work) {
    this.station = station;
    this.sealer = sealer;
    this.work = work;
    this.table = station.flow().tables().get(0);
    this.columns = station.sink().rowColumns();
    this.output = station.flow().output();
  }

  void run(boolean follows) throws IOException, InterruptedException {
    SinkFactory sink = station.sink().factory();
    // A result that is replaced before it is delivered is not worth sealing.
    while (station.awaitRoom(
        output.mode() == Mode.OVERWRITE ? Station.ANY_BATCH : sink.maxBacklog())) {
      StoredTable.Version now = table.latest();
      try {
        sealUpTo(now);
      } catch (Exception e) {
        if (Failure.cause(e, FileNotFoundException.class).isPresent()) {
          throw new RefusedException(
              "the changes of '"
                  + Hidden.owner(table.name())
                  + "' that it has yet to get are no longer kept",
              "run with --full-refresh " + sink.name(),
              e);
        }
        throw e;
      }
      station.progressed();
      if (!follows
          || !station.pause(sink.trigger().interval())
          || !station.await(() -> !table.latest().equals(now))) {
        return;
      }
    }
  }

  private void sealUpTo(StoredTable.Version now) throws IOException {
    Optional<Manifest> last = station.outbox().last();
    Optional<Map<String, StoredTable.Version>> start = station.flow().folder().start();
    StoredTable.Version before =
        last.map(Manifest::tables)
            .or(() -> start)
            .map(versions -> versions.get(table.name()))
            .orElse(PipelineTable.MISSING);
    boolean isFirst = before.equals(PipelineTable.MISSING);
    if (!isFirst && !before.table().equals(now.table())) {
      throw new RefusedException(
          "'" + Hidden.owner(table.name()) + "' was made anew, so its changes cannot be told",
          "run with --full-refresh " + station.sink().factory().name());
    }
    Optional<Weighted> change =
        isFirst
            ? Optional.of(Weighted.added(table.rows(now, columns)))
            : Weighted.of(table.changes(before, now, columns));
    if (change.isPresent()) {
      checkKey(table.rows(now, columns), change.filter(unused -> last.isPresent()));
      sealer.seal(rows(change.get(), now), Sealer.Origin.ofTables(Map.of(table.name(), now), null));
    }
  }

  private Dataset<Row> rows(Weighted change, StoredTable.Version now) {
    if (output.mode() == Mode.OVERWRITE) {
      return table.rows(now, columns);
    }
    Dataset<Row> net = change.net(columns);
    if (!change.removes()) {
      return net;
    }
    return output.mode() == Mode.APPEND
        ? net.where(Role.PUT.isOfRow()).drop(Role.COLUMN)
        : KeyedChanges.pair(net, output.key());
  }

  /** Looks at the keys that have changed, or at first at all. */
  private void checkKey(Dataset<Row> rows, Optional<Weighted> change) {
    if (work.checksKey()) {
      KeyedChanges.sharedKey(
              change.map(some -> ViewQuery.touched(rows, some.rows(), output.key())).orElse(rows),
              output.key())
          .ifPresent(
              key -> {
                throw new RefusedException(
                    "two rows of its input have the key " + key,
                    "nothing is lost: mend the input or the view so that each key has one row, and"
                        + " run again; or choose another primary_key");
              });
    }
  }
}
