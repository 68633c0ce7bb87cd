package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Works out the least change to a table after which it holds the sink's columns exactly. */
final class SchemaMerge {
  static final String WIDENING = "delta.enableTypeWidening";
  private static final String TYPE_CHANGES = "delta.typeChanges";

  private final TableDefinition table;
  private boolean needsMapping;
  private boolean widened;

  private SchemaMerge(TableDefinition table) {
    this.table = table;
  }

  /**
   * Returns the table with columns added and widened: an equal one if it needs no change.
   *
   * @throws RefusedException naming a column that no change would keep exactly
   */
  static TableDefinition merge(TableDefinition table, StructType columns) {
    SchemaMerge merge = new SchemaMerge(table);
    TableDefinition merged = table.withSchema(merge.fields("", table.schema(), columns));
    if (merge.needsMapping && !ColumnMapping.isOn(table)) {
      return merge(ColumnMapping.turnOn(table), columns);
    }
    if (merge.widened) {
      merged = merged.withProperty(WIDENING, "true");
    }
    return ColumnMapping.isOn(merged) ? ColumnMapping.mapNewFields(merged) : merged;
  }

  private StructType fields(String prefix, StructType stored, StructType given) {
    List<StructField> merged = new ArrayList<>();
    for (StructField field : stored.fields()) {
      String path = prefix + field.name();
      merged.add(
          Fields.find(given, field.name())
              .map(match -> field(path, field, match.dataType()))
              .orElseGet(() -> leftNull(path, field)));
    }
    for (StructField field : given.fields()) {
      if (Fields.indexOf(stored, field.name()) < 0) {
        merged.add(added(prefix + field.name(), field));
      }
    }
    return DataTypes.createStructType(merged);
  }

  private static StructField leftNull(String path, StructField field) {
    if (!field.nullable() || field.metadata().contains("CURRENT_DEFAULT")) {
      throw new RefusedException(
          "the table's column '"
              + path
              + "' "
              + (field.nullable() ? "has a default" : "is NOT NULL")
              + ", and the rows have no such column",
          "add it to the query");
    }
    return field;
  }

  private StructField added(String path, StructField field) {
    if (table.hasChangeFeed() && Fields.indexOf(ChangeType.FEED_COLUMNS, path) >= 0) {
      throw new RefusedException(
          "cannot add column '" + path + "': the table's change feed uses that name",
          "rename it in the query");
    }
    needsMapping |=
        Stream.concat(Stream.of(field), Fields.all(field.dataType()))
            .map(StructField::name)
            .anyMatch(ColumnMapping::isNeededFor);
    return field;
  }

  private StructField field(String path, StructField stored, DataType given) {
    List<Metadata> changes = new ArrayList<>();
    DataType type = type(path, List.of(), stored.dataType(), given, changes);
    if (!type.equals(stored.dataType()) && stored.metadata().contains(RowCopier.DECLARED_TYPE)) {
      // Spark would go on reading the column as the type that this note spells.
      throw new RefusedException(
          "cannot change the table's column '" + path + "', which has CHAR or VARCHAR inside it",
          "alter it with Spark to hold " + given.sql());
    }
    if (changes.isEmpty()) {
      return Fields.withType(stored, type);
    }
    if (stored.metadata().contains(TYPE_CHANGES)) {
      changes.addAll(0, List.of(stored.metadata().getMetadataArray(TYPE_CHANGES)));
    }
    MetadataBuilder notes =
        new MetadataBuilder()
            .withMetadata(stored.metadata())
            .putMetadataArray(TYPE_CHANGES, changes.toArray(Metadata[]::new));
    return new StructField(stored.name(), type, stored.nullable(), notes.build());
  }

  /**
   * Merges a field's type, or a part of it.
   *
   * @param part the way from the field to the part, through arrays and maps
   * @param changes takes Delta's record of each widening
   */
  private DataType type(
      String path, List<String> part, DataType stored, DataType given, List<Metadata> changes) {
    if (stored instanceof StructType struct && given instanceof StructType other) {
      return fields(path + ".", struct, other);
    }
    if (stored instanceof ArrayType array && given instanceof ArrayType other) {
      return new ArrayType(
          type(path, plus(part, "element"), array.elementType(), other.elementType(), changes),
          array.containsNull());
    }
    if (stored instanceof MapType map && given instanceof MapType other) {
      return new MapType(
          type(path, plus(part, "key"), map.keyType(), other.keyType(), changes),
          type(path, plus(part, "value"), map.valueType(), other.valueType(), changes),
          map.valueContainsNull());
    }
    if (Widths.holds(stored, given)) {
      return stored;
    }
    checkWidening(path, stored, given);
    widened = true;
    MetadataBuilder change =
        new MetadataBuilder()
            .putString("fromType", stored.typeName())
            .putString("toType", given.typeName());
    changes.add(
        (part.isEmpty() ? change : change.putString("fieldPath", String.join(".", part))).build());
    return given;
  }

  private void checkWidening(String path, DataType stored, DataType given) {
    String mismatch =
        "column '" + path + "' has " + given.sql() + " where the table has " + stored.sql();
    String hint = "cast it in the query, or write to another table";
    if (!Widths.widens(stored, given)) {
      throw new RefusedException(mismatch + ", and Delta cannot widen the one to the other", hint);
    }
    if (table.hasProperty(WIDENING, "false")) {
      throw new RefusedException(mismatch + ", and " + WIDENING + " is false", hint);
    }
    // The log spells partition values, and only an integer is spelled alike in every width.
    if (table.isPartitionColumn(path) && !Widths.isInteger(given)) {
      throw new RefusedException(mismatch + ", and it is a partition column", hint);
    }
  }

  private static List<String> plus(List<String> part, String step) {
    return Stream.concat(part.stream(), Stream.of(step)).toList();
  }
}
