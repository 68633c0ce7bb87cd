package dev.outfall.engine.verify;

import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.spark.StoredRows;
import java.io.Serializable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Some rows in two numbers: how many, and the sum of their hashes. */
record Digest(long rows, long sum) implements Serializable {
  static final Digest NONE = new Digest(0, 0);

  static Digest of(Cursor cursor) {
    return new Digest(cursor.standing(), cursor.digest());
  }

  /**
   * Adds up hashed rows, each so many times. The sum wraps around, which Spark's own would refuse
   * to.
   */
  static Digest of(Dataset<Row> hashed, Column times) {
    return hashed
        .select(functions.col(StoredRows.HASH), times.cast("long"))
        .toJavaRDD()
        .map(row -> new Digest(row.getLong(1), row.getLong(0) * row.getLong(1)))
        .fold(NONE, Digest::plus);
  }

  static Digest of(Dataset<Row> hashed) {
    return of(hashed, functions.lit(1));
  }

  Digest plus(Digest other) {
    return new Digest(rows + other.rows, sum + other.sum);
  }
}
