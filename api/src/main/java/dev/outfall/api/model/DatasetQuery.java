package dev.outfall.api.model;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A query in Java. It is called on the driver whenever the pipeline is planned, so it must only
 * describe rows, and never collect or write them. Functions that it gives to Spark must be
 * serializable.
 */
@FunctionalInterface
public interface DatasetQuery {
  Dataset<Row> define(Inputs inputs) throws Exception;

  /** The pipeline's sources, tables and views. */
  interface Inputs {
    /** Reads a source, or a streaming table's new rows, as {@code FROM STREAM name} does. */
    Dataset<Row> stream(String name);

    /** Reads a table, view or source as {@code FROM name} does. */
    Dataset<Row> table(String name);

    /** Returns the pipeline's session. */
    SparkSession spark();
  }

  /**
   * Rows that the caller has already described. Each stream that they read becomes a {@code spark}
   * source.
   */
  record Given(Dataset<Row> rows) implements DatasetQuery {
    @Override
    public Dataset<Row> define(Inputs inputs) {
      return rows;
    }
  }
}
