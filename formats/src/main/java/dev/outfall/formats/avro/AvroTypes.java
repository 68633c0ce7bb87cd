package dev.outfall.formats.avro;

import dev.outfall.formats.decode.BadValueException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What a writer's types mean, in the types of columns. */
final class AvroTypes {
  private static final int MAX_FIELDS = 20_000;

  private int fields;

  private AvroTypes() {}

  /**
   * Parses a writer's schema, which may break rules that do not bear on reading.
   *
   * @param texts the schemas whose names it uses, and then itself
   */
  static Schema parse(List<String> texts) throws BadValueException {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      texts.subList(0, texts.size() - 1).forEach(parser::parse);
      return parser.parse(texts.get(texts.size() - 1));
    } catch (RuntimeException | StackOverflowError e) {
      throw new BadValueException(
          "the Avro schema is not valid: "
              + StringUtils.abbreviate(String.valueOf(e.getMessage()), 200),
          null);
    }
  }

  /** Returns the name of a type's logical type, or "" if it has none that the library knows. */
  static String logicalName(Schema schema) {
    LogicalType logical = schema.getLogicalType();
    return logical == null ? "" : logical.getName();
  }

  /** Names a type for a message. */
  static String describe(Schema schema) {
    String logical = logicalName(schema);
    return logical.isEmpty() ? schema.getType().getName() : logical;
  }

  /** Returns the column type that is meant by a type that holds no others. */
  static DataType scalar(Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      int digits = Math.min(decimal.getPrecision(), DecimalType.MAX_PRECISION());
      return DataTypes.createDecimalType(digits, Math.min(decimal.getScale(), digits));
    }
    String logical = logicalName(schema);
    boolean isInterval =
        String.valueOf(schema.getProp(AvroSchemas.SPARK_TYPE)).startsWith("interval ");
    return switch (schema.getType()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case INT -> {
        if (isInterval) {
          yield DataTypes.createYearMonthIntervalType();
        }
        yield logical.equals("date") ? DataTypes.DateType : DataTypes.IntegerType;
      }
      case LONG -> {
        if (isInterval) {
          yield DataTypes.createDayTimeIntervalType();
        } else if (logical.startsWith("local-timestamp-")) {
          yield DataTypes.TimestampNTZType;
        }
        yield logical.startsWith("timestamp-") ? DataTypes.TimestampType : DataTypes.LongType;
      }
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case BYTES, FIXED -> logical.equals("uuid") ? DataTypes.StringType : DataTypes.BinaryType;
      default -> DataTypes.StringType;
    };
  }

  /** Tells whether a type is an array of records that have just a key and a value. */
  static boolean isEntries(Schema schema) {
    return schema.getType() == Schema.Type.ARRAY
        && schema.getElementType().getType() == Schema.Type.RECORD
        && schema.getElementType().getFields().stream()
            .map(Schema.Field::name)
            .toList()
            .equals(List.of("key", "value"));
  }

  /** Returns the columns that keep a writer's records whole. */
  static StructType columns(Schema schema) throws BadValueException {
    DataType type = new AvroTypes().of(schema, 0);
    return type instanceof StructType struct ? struct : new StructType().add("value", type);
  }

  private DataType of(Schema schema, int depth) throws BadValueException {
    if (depth > AvroInput.MAX_NESTING || fields > MAX_FIELDS) {
      throw new BadValueException(
          "its type holds itself, or is too large to infer", "declare the columns that you need");
    }
    return switch (schema.getType()) {
      case RECORD -> struct(schema, depth);
      case UNION -> union(schema, depth);
      case MAP ->
          DataTypes.createMapType(DataTypes.StringType, of(schema.getValueType(), depth + 1));
      case ARRAY -> {
        DataType element = of(schema.getElementType(), depth + 1);
        yield AvroSchemas.ENTRIES.equals(schema.getProp("logicalType")) && isEntries(schema)
            ? DataTypes.createMapType(
                ((StructType) element).apply(0).dataType(),
                ((StructType) element).apply(1).dataType())
            : DataTypes.createArrayType(element);
      }
      default -> scalar(schema);
    };
  }

  private StructType struct(Schema schema, int depth) throws BadValueException {
    List<StructField> struct = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Schema.Field field : schema.getFields()) {
      fields++;
      try {
        if (!names.add(field.name().toLowerCase(Locale.ROOT))) {
          throw new BadValueException(
              "another field differs from it only in letter case", "declare the columns");
        }
        struct.add(DataTypes.createStructField(field.name(), of(field.schema(), depth + 1), true));
      } catch (BadValueException e) {
        throw depth < 3 ? e.in(field.name()) : e;
      }
    }
    return DataTypes.createStructType(struct);
  }

  private DataType union(Schema schema, int depth) throws BadValueException {
    Set<DataType> types = new HashSet<>();
    for (Schema branch : schema.getTypes()) {
      if (branch.getType() != Schema.Type.NULL) {
        types.add(of(branch, depth));
      }
    }
    if (types.equals(Set.of(DataTypes.IntegerType, DataTypes.LongType))) {
      return DataTypes.LongType;
    } else if (types.equals(Set.of(DataTypes.FloatType, DataTypes.DoubleType))) {
      return DataTypes.DoubleType;
    } else if (types.size() > 1) {
      throw new BadValueException(
          "it is a union of several types",
          "declare the columns, with the one type that you expect for this one");
    }
    return types.stream().findFirst().orElse(DataTypes.StringType);
  }
}
