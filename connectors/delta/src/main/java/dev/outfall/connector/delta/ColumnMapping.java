package dev.outfall.connector.delta;

import dev.outfall.formats.parquet.ParquetSchema;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The Delta feature that gives each field an id, and a physical name for files and the log. */
final class ColumnMapping {
  static final String MODE = "delta.columnMapping.mode";
  static final String MAX_ID = "delta.columnMapping.maxColumnId";
  private static final String ID = "delta.columnMapping.id";
  private static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\n\t=]");

  private ColumnMapping() {}

  static boolean isOn(TableDefinition table) {
    return table.hasProperty(MODE, "name") || table.hasProperty(MODE, "id");
  }

  static boolean isNeededFor(String name) {
    return NEEDS_MAPPING.matcher(name).find();
  }

  /** Turns mapping on. The fields that the table has keep the names that its files know them by. */
  static TableDefinition turnOn(TableDefinition table) {
    return assign(table.withProperty(MODE, "name"), field -> true, StructField::name);
  }

  /** Maps added fields. A random name keeps them apart from the data of any dropped column. */
  static TableDefinition mapNewFields(TableDefinition table) {
    return assign(
        table, field -> !field.metadata().contains(ID), field -> "col-" + UUID.randomUUID());
  }

  /** Returns some of the table's columns as its files hold them. */
  static StructType physical(TableDefinition table, StructType columns) {
    boolean mapped = isOn(table);
    return Fields.rewrite(
        columns,
        field ->
            mapped && field.metadata().contains(PHYSICAL_NAME)
                ? new StructField(
                    field.metadata().getString(PHYSICAL_NAME),
                    field.dataType(),
                    field.nullable(),
                    new MetadataBuilder()
                        .putLong(ParquetSchema.FIELD_ID, field.metadata().getLong(ID))
                        .build())
                : DataTypes.createStructField(field.name(), field.dataType(), field.nullable()));
  }

  /** Returns all columns as a reader asks for them: by id in that mode, else by name alone. */
  static StructType forReading(TableDefinition table) {
    StructType physical = physical(table, table.schema()).asNullable();
    return table.hasProperty(MODE, "id")
        ? physical
        : Fields.rewrite(
            physical, field -> DataTypes.createStructField(field.name(), field.dataType(), true));
  }

  private static TableDefinition assign(
      TableDefinition table,
      Predicate<StructField> chosen,
      Function<StructField, String> physicalName) {
    long highest =
        Fields.all(table.schema())
            .filter(field -> field.metadata().contains(ID))
            .mapToLong(field -> field.metadata().getLong(ID))
            .reduce(Long.parseLong(table.properties().getOrDefault(MAX_ID, "0")), Math::max);
    AtomicLong id = new AtomicLong(highest);
    StructType schema =
        Fields.rewrite(
            table.schema(),
            field ->
                chosen.test(field)
                    ? new StructField(
                        field.name(),
                        field.dataType(),
                        field.nullable(),
                        new MetadataBuilder()
                            .withMetadata(field.metadata())
                            .putLong(ID, id.incrementAndGet())
                            .putString(PHYSICAL_NAME, physicalName.apply(field))
                            .build())
                    : field);
    return id.get() == highest
        ? table
        : table.withSchema(schema).withProperty(MAX_ID, id.toString());
  }
}
