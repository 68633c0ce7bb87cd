package dev.outfall.api.table;

import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import org.apache.spark.sql.SparkSession;

/**
 * The ability of a {@link SinkConnector} to keep a pipeline's own tables. It runs on the driver.
 */
public interface TableFormat {
  /**
   * Sets up the one writer of a table, touching nothing outside. It reports what it cannot keep to
   * the context, whose options, mode and key it ignores. The table is created by {@link
   * Sink#prepare}.
   */
  BatchSink writer(Location root, TableLayout layout, SinkContext context);

  /** Opens a table for reading, touching nothing yet. It may be missing. */
  StoredTable open(Location root, SparkSession spark);
}
