package dev.outfall.engine.flow;

import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.SliceRows;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Reads a source whole, and seals how it differs from the table that is kept of it. */
final class SnapshotReading implements FeedContext {
  private final Station station;
  private final Sealer sealer;
  private final Work.Snapshot work;
  private final PlannedSource source;

  SnapshotReading(Station station, Sealer sealer, Work.Snapshot work) {
    this.station = station;
    this.sealer = sealer;
    this.work = work;
    this.source = station.flow().inputs().get(0);
  }

  void run(boolean follows) throws IOException, InterruptedException {
    while ((!follows || station.pause(work.interval())) && station.awaitDelivery()) {
      read();
      station.progressed();
      if (!follows) {
        return;
      }
    }
  }

  private void read() throws IOException {
    Manifest.Input before =
        station
            .outbox()
            .last()
            .map(last -> last.inputs().get(0))
            .orElse(Manifest.Input.unread(source.key()));
    // The same input gives other rows once the source's options or columns are edited.
    String declaration = source.declaration() + ":";
    String from =
        Optional.ofNullable(before.position())
            .filter(position -> position.startsWith(declaration))
            .map(position -> position.substring(declaration.length()))
            .orElse(null);
    SparkSession spark = station.run().spark();
    Feed feed = ask(() -> source.source().open(this));
    try {
      Optional<String> to = ask(() -> feed.advance(from));
      if (to.isPresent()) {
        Reports reports = new Reports(spark);
        SourceWatch watch =
            new SourceWatch(
                source.name(),
                source.keepsDeadLetters(),
                station.recordDrafts(0, sealer.nextBatch()),
                reports);
        Dataset<Row> rows =
            SliceRows.of(spark, ask(() -> feed.read(from, to.get())), source.columns(), watch)
                .frame(spark, source.columns());
        sealer.seal(
            station.changeTo(rows).net(station.sink().columns()),
            deadLetters ->
                new Sealer.Origin(
                    List.of(reports.after(before, declaration + to.get(), this::warn, deadLetters)),
                    Map.of(),
                    null,
                    0));
      }
    } finally {
      Failure.outside(feed::close);
    }
  }

  private <T> T ask(Callable<T> question) {
    try {
      return question.call();
    } catch (Exception e) {
      throw SourceWatch.explain(source.name(), e);
    }
  }

  @Override
  public StructType columns() {
    return source.columns();
  }

  @Override
  public Location state() {
    return station.flow().folder().checkpoint().resolve("sources/0");
  }

  @Override
  public boolean continuous() {
    return false;
  }

  @Override
  public void warn(String message) {
    station.run().board().warn("source '" + source.name() + "': " + message);
  }
}
