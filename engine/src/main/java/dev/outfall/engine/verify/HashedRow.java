package dev.outfall.engine.verify;

import java.io.Serializable;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * A row's hash, with the row itself as JSON if it was asked for.
 *
 * @param key the hash of its key columns
 * @param deleted whether it was sent to remove its key
 */
record HashedRow(long hash, long key, boolean deleted, @Nullable String json)
    implements Serializable {
  /** Returns the hashes of each key's last row, unless that is a delete. */
  static JavaRDD<Long> lastOfEachKey(JavaRDD<HashedRow> rows) {
    return rows.zipWithIndex()
        .keyBy(row -> row._1().key())
        .reduceByKey((one, other) -> one._2() > other._2() ? one : other)
        .map(last -> last._2()._1())
        .filter(row -> !row.deleted())
        .map(HashedRow::hash);
  }
}
