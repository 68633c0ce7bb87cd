package dev.outfall.engine.flow;

import dev.outfall.api.sink.Mode;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.KeyLedger;
import dev.outfall.engine.spark.StoredRows;
import dev.outfall.engine.storage.Output;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;

/** Keeps a redrive from putting an old row in the place of a newer one. */
final class Superseded {
  private static final String ORDER = "_outfall_order";
  private static final String RANK = "_outfall_rank";

  private Superseded() {}

  /**
   * Leaves each key's newest row, unless the key was written in that row's batch or later. All that
   * the flow has sealed must be delivered.
   *
   * @param rows in the sink's columns, with {@link StoredRows#AS_OF} somewhere after them
   */
  static Dataset<Row> leaveOut(Station station, Dataset<Row> rows) {
    try {
      Optional<KeyLedger> ledger = KeyLedger.of(station.outbox());
      if (ledger.isEmpty()) {
        return rows;
      }
      SparkSession spark = station.run().spark();
      Output output = station.flow().output();
      Column key = functions.col(StoredRows.KEY);
      Column asOf = functions.col(StoredRows.AS_OF);
      Dataset<Row> written =
          StoredRows.lastWrites(spark, ledger.get())
              .select(key.as("_outfall_written_key"), asOf.as("_outfall_written_as_of"));
      return StoredRows.hashed(
              spark,
              rows.withColumn(ORDER, functions.monotonically_increasing_id()),
              station.sink().columns(),
              output.key(),
              output.mode() == Mode.DEBEZIUM)
          .withColumn(
              RANK,
              functions
                  .row_number()
                  .over(Window.partitionBy(key).orderBy(asOf.desc(), functions.col(ORDER).desc())))
          .where(key.isNull().or(functions.col(RANK).equalTo(1)))
          .join(
              written,
              key.equalTo(functions.col("_outfall_written_key"))
                  .and(asOf.leq(functions.col("_outfall_written_as_of"))),
              "left_anti")
          .drop(ORDER, RANK, StoredRows.HASH, StoredRows.KEY);
    } catch (IOException e) {
      throw Failure.unchecked(e);
    }
  }
}
