package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * The layout of a sink's table, which others own.
 *
 * @param partitionBy empty to follow the table
 */
record SinkLayout(List<String> partitionBy, Optional<Duration> retention) implements Layout {
  SinkLayout(List<String> partitionBy) {
    this(partitionBy, Optional.empty());
  }

  @Override
  public List<String> sortColumns() {
    return partitionBy;
  }

  @Override
  public TableDefinition fit(TableDefinition table, StructType columns) {
    if (!partitionBy.isEmpty() && !partitionsAs(table)) {
      throw new RefusedException(
          "partition_by names "
              + String.join(", ", partitionBy)
              + ", but the table is "
              + Layout.describePartitions(table.partitionColumns()),
          "leave partition_by out, or write to another table");
    }
    return SchemaMerge.merge(table, columns);
  }
}
