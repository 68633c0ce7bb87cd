package dev.outfall.engine.flow;

import dev.outfall.api.model.Expectation;
import dev.outfall.api.sink.Mode;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.KeyLedger;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.Screening;
import dev.outfall.engine.spark.StoredRows;
import dev.outfall.engine.storage.Output;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;

/**
 * Keeps a redrive from putting an old row in the place of a newer one. It sorts the rows that first
 * came in one batch.
 *
 * @param current each key's last row, unless the key was written in that batch or later
 * @param inDoubt those whose key was written in that very batch, before them or after
 */
record Superseded(
    Station station, long asOf, Dataset<Row> current, Optional<Dataset<Row>> inDoubt) {
  private static final String ORDER = "_outfall_order";
  private static final String RANK = "_outfall_rank";
  private static final String WRITTEN_KEY = "_outfall_written_key";
  private static final String WRITTEN = "_outfall_written_as_of";
  private static final Check DOUBT =
      Check.implied(
          functions.lit(false),
          Expectation.Action.DROP,
          "another row of its key came in the same batch and was delivered, and which of them was"
              + " later is not known: if this one is right, give it to the source again",
          "");

  /**
   * Sorts rows. All that the flow has sealed must be delivered.
   *
   * @param rows start with the sink's columns
   */
  static Superseded among(Station station, Dataset<Row> rows, long asOf) {
    try {
      Optional<KeyLedger> ledger = KeyLedger.of(station.outbox());
      if (ledger.isEmpty()) {
        return new Superseded(station, asOf, rows, Optional.empty());
      }
      SparkSession spark = station.run().spark();
      Output output = station.flow().output();
      Column key = functions.col(StoredRows.KEY);
      Column written = functions.col(WRITTEN);
      Dataset<Row> dated =
          StoredRows.hashed(
                  spark,
                  rows.withColumn(ORDER, functions.monotonically_increasing_id()),
                  station.sink().columns(),
                  output.key(),
                  output.mode() == Mode.DEBEZIUM)
              .withColumn(
                  RANK,
                  functions
                      .row_number()
                      .over(Window.partitionBy(key).orderBy(functions.col(ORDER).desc())))
              .where(key.isNull().or(functions.col(RANK).equalTo(1)))
              .join(
                  StoredRows.lastWrites(spark, ledger.get())
                      .select(key.as(WRITTEN_KEY), functions.col(StoredRows.AS_OF).as(WRITTEN)),
                  key.equalTo(functions.col(WRITTEN_KEY)),
                  "left_outer");
      return new Superseded(
          station,
          asOf,
          dated
              .where(written.isNull().or(written.lt(asOf)))
              .select(Frames.columns(List.of(rows.columns()))),
          Optional.of(
              dated
                  .where(written.equalTo(asOf))
                  .select(Frames.columns(List.of(station.sink().columns().fieldNames())))));
    } catch (IOException e) {
      throw Failure.unchecked(e);
    }
  }

  /** Adds the rows that are in doubt to a batch, as dead letters. */
  BatchWriter.Written withDoubts(BatchWriter.Written written, long batch) {
    if (inDoubt.isEmpty()) {
      return written;
    }
    Screening doubts =
        new Screening(
            inDoubt.get(),
            List.of(DOUBT),
            station.sink().factory().name(),
            station.flow().folder().shards(batch),
            asOf);
    Frames.drain(doubts.passed());
    return new BatchWriter.Written(
        written.shards(),
        written.sent().plus(new Manifest.Sent(0, doubts.dropped())),
        Stream.concat(written.deadLetters().stream(), doubts.deadLetters().stream()).toList());
  }
}
