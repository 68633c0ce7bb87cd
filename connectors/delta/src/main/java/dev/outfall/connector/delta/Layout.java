package dev.outfall.connector.delta;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/** Decides what a table must be, besides holding its columns. */
interface Layout {
  /** Returns the partition columns of a new table. */
  List<String> partitionBy();

  /** Returns the columns by which each shard is to be sorted. */
  List<String> sortColumns();

  /**
   * Returns what a table must become to take these columns: an equal one if it needs no change.
   *
   * @throws RefusedException if no change would do
   */
  TableDefinition fit(TableDefinition table, StructType columns);

  /** Tells whether a table is partitioned as a new one would be. */
  default boolean partitionsAs(TableDefinition table) {
    List<String> actual = table.partitionColumns();
    return actual.size() == partitionBy().size()
        && IntStream.range(0, actual.size())
            .allMatch(i -> actual.get(i).equalsIgnoreCase(partitionBy().get(i)));
  }

  static String describePartitions(List<String> columns) {
    return columns.isEmpty() ? "not partitioned" : "partitioned by " + String.join(", ", columns);
  }

  /** Returns how long replaced files are kept, if it is for the sink to compact and vacuum. */
  default Optional<Duration> retention() {
    return Optional.empty();
  }
}
