package dev.outfall.formats.avro;

import dev.outfall.api.connector.Context;
import dev.outfall.api.row.Kind;
import dev.outfall.formats.encode.Selection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The Avro schema of some columns. Every field is optional and defaults to null, and a record is
 * named after its place, so a schema with one more column or field can read all older data.
 */
public final class AvroSchemas {
  /** The property in which Spark notes an interval, for which Avro has no exact type. */
  static final String SPARK_TYPE = "spark.sql.catalyst.type";

  /** The logical type of an array of entries that stands for a map whose keys are not strings. */
  static final String ENTRIES = "map";

  private static final String NAMESPACE = "outfall";

  /** The specification's rule. Java's library takes more, which other readers then refuse. */
  private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private AvroSchemas() {}

  /** Refuses each column that has, or holds a field with, a name that Avro does not allow. */
  public static void check(Context context, Selection columns) {
    for (StructField column : columns.columns().fields()) {
      names(column)
          .filter(name -> !NAME.matcher(name).matches())
          .findFirst()
          .ifPresent(
              name ->
                  context.refuseColumn(
                      column.name(),
                      "Avro does not allow the name '" + name + "'",
                      "rename it with AS, using only the letters A to Z, '_', and digits after the"
                          + " first character"));
    }
  }

  private static Stream<String> names(StructField field) {
    return Stream.concat(Stream.of(field.name()), names(field.dataType()));
  }

  private static Stream<String> names(DataType type) {
    return switch (Kind.of(type)) {
      case ARRAY -> names(((ArrayType) type).elementType());
      case MAP ->
          Stream.concat(names(((MapType) type).keyType()), names(((MapType) type).valueType()));
      case STRUCT -> Stream.of(((StructType) type).fields()).flatMap(AvroSchemas::names);
      default -> Stream.empty();
    };
  }

  /** Returns the schema of columns that passed {@link #check}. */
  static Schema of(StructType columns, String recordName) {
    return struct(columns, recordName, NAMESPACE);
  }

  static boolean hasStringKeys(MapType type) {
    return Kind.of(type.keyType()) == Kind.STRING;
  }

  private static Schema of(DataType type, String path) {
    return switch (Kind.of(type)) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case BYTE, SHORT, INT -> Schema.create(Schema.Type.INT);
      case LONG -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case DECIMAL ->
          LogicalTypes.decimal(((DecimalType) type).precision(), ((DecimalType) type).scale())
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case STRING -> Schema.create(Schema.Type.STRING);
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP -> LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case TIMESTAMP_NTZ ->
          LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case YEAR_MONTH_INTERVAL -> with(Schema.create(Schema.Type.INT), SPARK_TYPE, type.typeName());
      case DAY_TIME_INTERVAL -> with(Schema.create(Schema.Type.LONG), SPARK_TYPE, type.typeName());
      case ARRAY -> Schema.createArray(optional(((ArrayType) type).elementType(), path));
      case MAP -> map((MapType) type, path);
      case STRUCT -> struct((StructType) type, "Row", path);
    };
  }

  private static Schema map(MapType type, String path) {
    if (hasStringKeys(type)) {
      return Schema.createMap(optional(type.valueType(), path + ".value"));
    }
    List<Schema.Field> entry =
        List.of(
            new Schema.Field("key", of(type.keyType(), path + ".key")),
            field("value", type.valueType(), path));
    return with(
        Schema.createArray(Schema.createRecord("Entry", null, path, false, entry)),
        "logicalType",
        ENTRIES);
  }

  private static Schema struct(StructType type, String name, String path) {
    List<Schema.Field> fields =
        Stream.of(type.fields()).map(field -> field(field.name(), field.dataType(), path)).toList();
    return Schema.createRecord(name, null, path, false, fields);
  }

  private static Schema.Field field(String name, DataType type, String path) {
    return new Schema.Field(
        name, optional(type, path + "." + name), null, JsonProperties.NULL_VALUE);
  }

  private static Schema optional(DataType type, String path) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), of(type, path));
  }

  private static Schema with(Schema schema, String property, String value) {
    schema.addProp(property, value);
    return schema;
  }
}
