package dev.outfall.engine.flow;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.spark.Frames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Seals the batches that a caller's streaming query computes, each once. */
public final class JobSealing {
  private static final String INPUT = "job";

  private final Station station;
  private final Sealer sealer;
  private boolean recovered;

  public JobSealing(Station station) {
    this.station = station;
    this.sealer = new Sealer(station);
  }

  /**
   * Seals a batch, or discards its replay.
   *
   * @param offsets Spark's record of the batch's input. Spark does not sync it, so after a power
   *     cut a number can come to mean other rows.
   */
  public void seal(long batch, Dataset<Row> computed, Location offsets) throws IOException {
    if (!recovered) {
      sealer.recover();
      recovered = true;
    }
    Dataset<Row> rows = Frames.detached(station.run().spark(), computed);
    String position = batch + " " + UUID.nameUUIDFromBytes(offsets.readAll());
    Optional<String> sealed = station.outbox().last().map(last -> last.inputs().get(0).position());
    if (sealed.equals(Optional.of(position))) {
      Frames.drain(rows);
      return;
    }
    long last =
        sealed.map(text -> Long.parseLong(text.substring(0, text.indexOf(' ')))).orElse(batch - 1);
    if (batch <= last) {
      throw new RefusedException(
          "Spark's checkpoint has planned batch "
              + batch
              + " anew, and batch "
              + last
              + " is sealed",
          "restore the whole of checkpointLocation from its latest copy");
    } else if (batch > last + 1) {
      station
          .run()
          .board()
          .warn("the job gave batches " + (last + 1) + " to " + (batch - 1) + " to another sink");
    }
    List<Manifest.Input> inputs =
        List.of(new Manifest.Input(INPUT, sealed.orElse(null), position, List.of(), 0, 0));
    sealer.seal(
        rows.to(station.sink().columns()),
        deadLetters -> new Sealer.Origin(inputs, Map.of(), null, 0));
  }
}
