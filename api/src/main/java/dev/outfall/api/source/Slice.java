package dev.outfall.api.source;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Rows to be read, from a source or back from a destination. */
public sealed interface Slice {
  /** Rows that the connector decodes. The engine packs neighbouring splits into tasks, in order. */
  record Splits(List<? extends Split> splits) implements Slice {}

  /**
   * Rows that Spark reads: a batch query with the wanted columns, in order and of their types. If
   * any of them is NOT NULL, one more STRING column follows, with the position to give for a bad
   * row.
   */
  record Frame(Dataset<Row> frame) implements Slice {}
}
