package dev.outfall.formats.parquet;

import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.intType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.listType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.mapType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;
import static org.apache.parquet.schema.Types.buildGroup;
import static org.apache.parquet.schema.Types.primitive;
import static org.apache.parquet.schema.Types.repeatedGroup;

import dev.outfall.api.row.Kind;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The standard Parquet type of each column type. Only a map's keys and NOT NULL fields are
 * required.
 */
public final class ParquetSchema {
  /** The key, in a field's metadata, of its Parquet field id. Spark uses the same one. */
  public static final String FIELD_ID = "parquet.field.id";

  static final int INT32_DIGITS = 9;
  static final int INT64_DIGITS = 18;

  private ParquetSchema() {}

  /** Tells whether a type holds a struct with no fields, which Parquet cannot store. */
  public static boolean hasEmptyStruct(DataType type) {
    return switch (Kind.of(type)) {
      case ARRAY -> hasEmptyStruct(((ArrayType) type).elementType());
      case MAP ->
          hasEmptyStruct(((MapType) type).keyType())
              || hasEmptyStruct(((MapType) type).valueType());
      case STRUCT -> {
        StructField[] fields = ((StructType) type).fields();
        yield fields.length == 0
            || Arrays.stream(fields).anyMatch(field -> hasEmptyStruct(field.dataType()));
      }
      default -> false;
    };
  }

  static MessageType of(StructType columns) {
    return new MessageType("spark_schema", fields(columns));
  }

  /** Returns how many bytes hold any signed number of so many digits. */
  static int bytesFor(int digits) {
    return BigInteger.TEN.pow(digits).bitLength() / Byte.SIZE + 1;
  }

  private static Type[] fields(StructType struct) {
    return Arrays.stream(struct.fields()).map(ParquetSchema::field).toArray(Type[]::new);
  }

  private static Type field(StructField field) {
    Type type = type(field.dataType(), field.nullable() ? OPTIONAL : REQUIRED).named(field.name());
    return field.metadata().contains(FIELD_ID)
        ? type.withId(Math.toIntExact(field.metadata().getLong(FIELD_ID)))
        : type;
  }

  private static Types.Builder<?, ? extends Type> type(DataType type, Repetition repetition) {
    return switch (Kind.of(type)) {
      case BOOLEAN -> primitive(BOOLEAN, repetition);
      case BYTE -> primitive(INT32, repetition).as(intType(8, true));
      case SHORT -> primitive(INT32, repetition).as(intType(16, true));
      // Parquet's own INTERVAL has only milliseconds, and no sign. Spark stores plain numbers too.
      case INT, YEAR_MONTH_INTERVAL -> primitive(INT32, repetition);
      case LONG, DAY_TIME_INTERVAL -> primitive(INT64, repetition);
      case FLOAT -> primitive(FLOAT, repetition);
      case DOUBLE -> primitive(DOUBLE, repetition);
      case DECIMAL -> decimal((DecimalType) type, repetition);
      case STRING -> primitive(BINARY, repetition).as(stringType());
      case BINARY -> primitive(BINARY, repetition);
      case DATE -> primitive(INT32, repetition).as(dateType());
      case TIMESTAMP -> primitive(INT64, repetition).as(timestampType(true, TimeUnit.MICROS));
      case TIMESTAMP_NTZ -> primitive(INT64, repetition).as(timestampType(false, TimeUnit.MICROS));
      case ARRAY -> {
        Type element = type(((ArrayType) type).elementType(), OPTIONAL).named("element");
        yield buildGroup(repetition)
            .as(listType())
            .addField(repeatedGroup().addField(element).named("list"));
      }
      case MAP -> {
        Type key = type(((MapType) type).keyType(), REQUIRED).named("key");
        Type value = type(((MapType) type).valueType(), OPTIONAL).named("value");
        yield buildGroup(repetition)
            .as(mapType())
            .addField(repeatedGroup().addFields(key, value).named("key_value"));
      }
      case STRUCT -> buildGroup(repetition).addFields(fields((StructType) type));
    };
  }

  private static Types.Builder<?, ? extends Type> decimal(DecimalType type, Repetition repetition) {
    int digits = type.precision();
    var number =
        digits <= INT64_DIGITS
            ? primitive(digits <= INT32_DIGITS ? INT32 : INT64, repetition)
            : primitive(FIXED_LEN_BYTE_ARRAY, repetition).length(bytesFor(digits));
    return number.as(decimalType(type.scale(), digits));
  }
}
