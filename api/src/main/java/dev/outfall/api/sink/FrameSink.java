package dev.outfall.api.sink;

import java.util.Arrays;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A sink that hands each batch to code which wants a DataFrame. It stays on the driver, and keeps
 * any receipts on lane 0.
 */
public non-sealed interface FrameSink extends Sink {
  /**
   * The BOOLEAN column that follows an upsert's own, and is true for a key that is to be removed.
   */
  String DELETED = "_deleted";

  /**
   * Writes a batch, which may have been written before, wholly or in part. An exactly-once sink
   * makes each of its steps happen once for this batch, and stores the receipt after the last.
   */
  void write(Dataset<Row> rows, BatchId batch, Receipt receipt) throws Exception;

  /** Refuses an upsert whose query has a column of that name. */
  static void checkDeletedIsFree(SinkContext context) {
    Arrays.stream(context.columns().fieldNames())
        .filter(name -> context.mode() == Mode.UPSERT && name.equalsIgnoreCase(DELETED))
        .forEach(
            name ->
                context.refuseColumn(
                    name,
                    "an upsert marks the keys to remove under that name",
                    "rename it with AS"));
  }
}
