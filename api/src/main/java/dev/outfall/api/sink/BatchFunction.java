package dev.outfall.api.sink;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The code of a {@code foreach_batch} sink. It runs on the driver, for one batch at a time and in
 * order. After a crash or a throw it is called again with the same rows and the same identity.
 *
 * <p>A {@link RefusedException}, a mistake such as a null pointer and an error in a query stop the
 * run. Any other exception is an outage, and is waited out.
 */
@FunctionalInterface
public interface BatchFunction {
  /**
   * Takes one batch.
   *
   * @param rows read from the outbox, so every action on them sees the same ones. An upsert's have
   *     the further column {@value FrameSink#DELETED}.
   */
  void accept(Dataset<Row> rows, BatchId batch) throws Exception;
}
