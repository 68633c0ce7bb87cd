package dev.outfall.engine.plan;

import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.row.Kind;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.QuerySize;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;

/** Which columns can be carried, and how a sink's columns may change from run to run. */
public final class Columns {
  private static final int DEEPEST_NESTING = 64;
  private static final List<DataType> WHOLE_NUMBERS =
      List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);
  private static final List<Integer> DIGITS = List.of(3, 5, 10, 19);

  private Columns() {}

  /**
   * Returns a column's type as it is carried: nullable throughout, with plain strings.
   *
   * @throws RefusedException if it cannot be carried
   */
  static DataType carried(String column, DataType type) {
    return carried(column, type, 0);
  }

  /** Finds a column by its name in any letter case. */
  static Optional<StructField> find(StructType columns, String name) {
    return Arrays.stream(columns.fields())
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst();
  }

  /** Finds a column that a clause or option names, or refuses it. */
  static StructField require(String clause, StructType columns, String name) {
    return find(columns, name)
        .orElseThrow(
            () ->
                new RefusedException(
                    clause + " names '" + name + "', which is not a column of its query",
                    Spelling.hint(name, List.of(columns.fieldNames()))));
  }

  /** Returns some of the columns, in the order of their names. */
  public static StructType select(StructType columns, List<String> names) {
    return DataTypes.createStructType(
        names.stream().map(name -> find(columns, name).orElseThrow()).toList());
  }

  public static boolean isCarried(DataType type) {
    return !type.existsRecursively(part -> Kind.find(part).isEmpty());
  }

  private static DataType carried(String column, DataType type, int depth) {
    if (depth > DEEPEST_NESTING) {
      throw new RefusedException(
          "column '" + column + "' is nested more than " + DEEPEST_NESTING + " deep",
          "flatten it, or carry it as text with to_json");
    }
    if (type instanceof StructType struct) {
      QuerySize.checkColumns(struct.size());
      Set<String> seen = new HashSet<>();
      StructType carried = new StructType();
      for (StructField field : struct.fields()) {
        String path = column.isEmpty() ? field.name() : column + "." + field.name();
        if (!seen.add(key(field))) {
          throw new RefusedException(
              "there are two columns named '" + path + "'",
              "give one another name with AS; letter case does not tell them apart");
        }
        carried = carried.add(field.name(), carried(path, field.dataType(), depth + 1));
      }
      return carried;
    } else if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(carried(column, array.elementType(), depth + 1));
    } else if (type instanceof MapType map) {
      return DataTypes.createMapType(
          carried(column, map.keyType(), depth + 1), carried(column, map.valueType(), depth + 1));
    } else if (type instanceof StringType) {
      return DataTypes.StringType;
    } else if (Kind.find(type).isEmpty()) {
      String hint =
          type instanceof NullType
              ? "say which type it has: CAST(NULL AS STRING)"
              : type instanceof VariantType ? "carry it as text with to_json" : "CAST it to STRING";
      throw new RefusedException(
          "column '" + column + "' has the type " + type.sql() + ", which Outfall does not carry",
          hint);
    }
    return type;
  }

  /**
   * Returns the columns that hold the values of both sets exactly: the earlier ones in their order,
   * widened where needed, then the new ones.
   *
   * @throws RefusedException naming a column that has no such type
   */
  public static StructType merge(StructType earlier, StructType later) {
    return (StructType) merge("", earlier, later);
  }

  /** Returns every column that the flows of a sink have sealed. */
  public static StructType sealedBy(List<Outbox> flows) {
    return flows.stream()
        .flatMap(outbox -> outbox.last().stream())
        .sorted(Comparator.comparing(Manifest::sealedAt))
        .map(Manifest::schema)
        .reduce(new StructType(), Columns::merge);
  }

  private static DataType merge(String column, DataType earlier, DataType later) {
    if (earlier instanceof StructType first && later instanceof StructType second) {
      Map<String, StructField> fields = new LinkedHashMap<>();
      Stream.concat(Arrays.stream(first.fields()), Arrays.stream(second.fields()))
          .forEach(
              field ->
                  fields.merge(
                      key(field),
                      field,
                      (old, now) ->
                          DataTypes.createStructField(
                              old.name(),
                              merge(
                                  column.isEmpty() ? old.name() : column + "." + old.name(),
                                  old.dataType(),
                                  now.dataType()),
                              true)));
      return DataTypes.createStructType(List.copyOf(fields.values()));
    } else if (earlier instanceof ArrayType first && later instanceof ArrayType second) {
      return DataTypes.createArrayType(merge(column, first.elementType(), second.elementType()));
    } else if (earlier instanceof MapType first && later instanceof MapType second) {
      return DataTypes.createMapType(
          merge(column, first.keyType(), second.keyType()),
          merge(column, first.valueType(), second.valueType()));
    }
    return wider(earlier, later)
        .or(() -> wider(later, earlier))
        .orElseThrow(
            () ->
                new RefusedException(
                    "column '"
                        + column
                        + "' is "
                        + later.sql()
                        + " here, but "
                        + earlier.sql()
                        + " in its other rows",
                    "give it a new name with AS; a CAST to "
                        + earlier.sql()
                        + " would do only if it changes no value"));
  }

  private static Optional<DataType> wider(DataType narrow, DataType wide) {
    int rank = WHOLE_NUMBERS.indexOf(narrow);
    boolean fitsDouble =
        narrow.equals(DataTypes.FloatType) || (rank >= 0 && !narrow.equals(DataTypes.LongType));
    if (narrow.equals(wide)
        || (rank >= 0 && WHOLE_NUMBERS.indexOf(wide) > rank)
        || (fitsDouble && wide.equals(DataTypes.DoubleType))) {
      return Optional.of(wide);
    }
    DataType asDecimal = rank >= 0 ? DataTypes.createDecimalType(DIGITS.get(rank), 0) : narrow;
    if (asDecimal instanceof DecimalType first && wide instanceof DecimalType second) {
      int scale = Math.max(first.scale(), second.scale());
      int precision =
          scale + Math.max(first.precision() - first.scale(), second.precision() - second.scale());
      return precision <= DecimalType.MAX_PRECISION()
          ? Optional.of(DataTypes.createDecimalType(precision, scale))
          : Optional.empty();
    }
    return Optional.empty();
  }

  private static String key(StructField field) {
    return field.name().toLowerCase(Locale.ROOT);
  }
}
