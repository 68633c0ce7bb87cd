package dev.outfall.connector.delta;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.types.StructType;

/**
 * What a table's log says about it.
 *
 * @param id differs when a table is deleted and made again
 * @param schema has Delta's own notes, such as physical names, in its fields' metadata
 */
record TableDefinition(
    String id, StructType schema, List<String> partitionColumns, Map<String, String> properties)
    implements Serializable {
  static TableDefinition withNoColumns(List<String> partitionColumns) {
    return new TableDefinition(
        UUID.randomUUID().toString(), new StructType(), partitionColumns, Map.of());
  }

  TableDefinition withSchema(StructType changed) {
    return new TableDefinition(id, changed, partitionColumns, properties);
  }

  TableDefinition withProperty(String key, String value) {
    Map<String, String> changed = new HashMap<>(properties);
    changed.put(key, value);
    return new TableDefinition(id, schema, partitionColumns, changed);
  }

  boolean hasProperty(String key, String value) {
    return value.equalsIgnoreCase(properties.get(key));
  }

  boolean isPartitionColumn(String name) {
    return partitionColumns.stream().anyMatch(name::equalsIgnoreCase);
  }
}
