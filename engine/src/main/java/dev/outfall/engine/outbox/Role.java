package dev.outfall.engine.outbox;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** What a row means to its sink. A shard is written from rows in this order. */
@SuppressWarnings("EnumOrdinal") // Their order is their meaning, and the numbers are never stored.
public enum Role {
  /** A row that the destination has from before a full refresh, and which no digest counts. */
  STALE,
  DELETE,
  /** What an updated row was. It is not sent: it only leaves the digest. */
  REPLACED,
  PUT;

  /**
   * The column that holds a role's ordinal, after a batch's own columns. Without it, each row is a
   * put.
   */
  public static final String COLUMN = "_outfall_role";

  /** Returns this role as a value of that column. */
  public Column value() {
    return functions.lit(ordinal());
  }

  /** Returns the condition that a row has this role. */
  public Column isOfRow() {
    return functions.col(COLUMN).equalTo(ordinal());
  }

  public Dataset<Row> of(Dataset<Row> rows) {
    return rows.withColumn(COLUMN, value());
  }

  public static boolean isIn(StructType columns) {
    return columns.getFieldIndex(COLUMN).isDefined();
  }
}
