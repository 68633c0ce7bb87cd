package dev.outfall.api.run;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Looks at what a pipeline has done, also while it runs. Each method throws an {@link
 * OutfallException} if it fails.
 */
public interface Inspection {
  /** Reads the counts. It starts no Spark. */
  PipelineStatus status();

  /** Reads each destination back, and compares it with what was delivered. */
  List<? extends SinkVerdict> verify();

  /** Plans a query over the tables, views, sinks and {@code dead_letters} as they are now. */
  Dataset<Row> sql(String query);
}
