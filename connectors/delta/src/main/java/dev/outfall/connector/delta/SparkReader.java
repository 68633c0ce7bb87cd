package dev.outfall.connector.delta;

import io.delta.sql.DeltaSparkSessionExtension;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads a table with Delta's Spark reader, which shares no code with the sink's writer. */
final class SparkReader {
  private static @Nullable SparkSession shared;

  private SparkReader() {}

  /** Returns the table's latest rows, in the sink's columns. */
  static Dataset<Row> read(SparkSession pipeline, String path, StructType columns) {
    SparkSession session = withDelta(pipeline);
    // Delta's cache cannot tell a table from one made anew in the same folder.
    DeltaLog.invalidateCache(session, new Path(path));
    Dataset<Row> table = session.read().format("delta").load(path);
    return Projection.select(table, columns);
  }

  /**
   * Returns a session beside the pipeline's. Without Delta's extension a reader would show rows
   * that a deletion vector hides; with it, every run would pay to load it.
   */
  private static synchronized SparkSession withDelta(SparkSession pipeline) {
    if (shared == null || !shared.sparkContext().equals(pipeline.sparkContext())) {
      shared = SparkSession.builder().withExtensions(new DeltaSparkSessionExtension()).create();
      shared
          .conf()
          .set(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
      shared
          .conf()
          .set(
              "spark.databricks.delta.snapshotPartitions",
              pipeline.sparkContext().defaultParallelism());
    }
    return shared;
  }
}
