package dev.outfall.connector.delta;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What a table's log says about it.
 *
 * @param id differs when a table is deleted and made again
 * @param schema has Delta's own notes, such as physical names, in its fields' metadata
 */
record TableDefinition(
    String id,
    StructType schema,
    List<String> partitionColumns,
    Map<String, String> properties,
    String comment)
    implements Serializable {
  static TableDefinition withNoColumns(List<String> partitionColumns) {
    return new TableDefinition(
        UUID.randomUUID().toString(), new StructType(), partitionColumns, Map.of(), "");
  }

  TableDefinition withSchema(StructType changed) {
    return new TableDefinition(id, changed, partitionColumns, properties, comment);
  }

  /** Returns the table as it would be with only some of its columns. */
  TableDefinition withOnly(List<String> names) {
    Predicate<String> isNamed = name -> names.stream().anyMatch(name::equalsIgnoreCase);
    return new TableDefinition(
        id,
        new StructType(
            Arrays.stream(schema.fields())
                .filter(field -> isNamed.test(field.name()))
                .toArray(StructField[]::new)),
        partitionColumns.stream().filter(isNamed).toList(),
        properties,
        comment);
  }

  /** Returns the columns as a query sees them: nullable, and without Delta's notes. */
  StructType columns() {
    return Fields.rewrite(
            schema, field -> DataTypes.createStructField(field.name(), field.dataType(), true))
        .asNullable();
  }

  boolean hasChangeFeed() {
    return hasProperty(TableProperties.CHANGE_FEED, "true");
  }

  TableDefinition withProperty(String key, String value) {
    Map<String, String> changed = new HashMap<>(properties);
    changed.put(key, value);
    return new TableDefinition(id, schema, partitionColumns, changed, comment);
  }

  boolean hasProperty(String key, String value) {
    return value.equalsIgnoreCase(properties.get(key));
  }

  boolean isPartitionColumn(String name) {
    return partitionColumns.stream().anyMatch(name::equalsIgnoreCase);
  }
}
