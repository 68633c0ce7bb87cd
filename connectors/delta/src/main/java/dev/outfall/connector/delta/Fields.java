package dev.outfall.connector.delta;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Looks into nested types. Delta matches names without regard to letter case. */
final class Fields {
  private Fields() {}

  /** Returns the place of the field with this name, or -1. */
  static int indexOf(StructType struct, String name) {
    StructField[] fields = struct.fields();
    return IntStream.range(0, fields.length)
        .filter(i -> fields[i].name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  static Optional<StructField> find(StructType struct, String name) {
    int index = indexOf(struct, name);
    return index < 0 ? Optional.empty() : Optional.of(struct.fields()[index]);
  }

  /** Returns a type and every type inside it. */
  static Stream<DataType> types(DataType type) {
    Stream<DataType> inside = Stream.empty();
    if (type instanceof ArrayType array) {
      inside = Stream.of(array.elementType());
    } else if (type instanceof MapType map) {
      inside = Stream.of(map.keyType(), map.valueType());
    } else if (type instanceof StructType struct) {
      inside = Arrays.stream(struct.fields()).map(StructField::dataType);
    }
    return Stream.concat(Stream.of(type), inside.flatMap(Fields::types));
  }

  /** Returns the fields at any depth. */
  static Stream<StructField> all(DataType type) {
    return types(type)
        .flatMap(
            inner ->
                inner instanceof StructType struct
                    ? Arrays.stream(struct.fields())
                    : Stream.empty());
  }

  /** Replaces each field at any depth, after the fields inside it. */
  static StructType rewrite(StructType struct, UnaryOperator<StructField> change) {
    return replace(struct, field -> Stream.of(change.apply(field)));
  }

  /** Keeps the fields that pass a test, at any depth, judging each after those inside it. */
  static StructType retain(StructType struct, Predicate<StructField> test) {
    return replace(struct, field -> Stream.of(field).filter(test));
  }

  private static StructType replace(
      StructType struct, Function<StructField, Stream<StructField>> change) {
    return new StructType(
        Arrays.stream(struct.fields())
            .map(field -> withType(field, replaceInside(field.dataType(), change)))
            .flatMap(change)
            .toArray(StructField[]::new));
  }

  static StructField withType(StructField field, DataType type) {
    return new StructField(field.name(), type, field.nullable(), field.metadata());
  }

  private static DataType replaceInside(
      DataType type, Function<StructField, Stream<StructField>> change) {
    if (type instanceof ArrayType array) {
      return new ArrayType(replaceInside(array.elementType(), change), array.containsNull());
    }
    if (type instanceof MapType map) {
      return new MapType(
          replaceInside(map.keyType(), change),
          replaceInside(map.valueType(), change),
          map.valueContainsNull());
    }
    return type instanceof StructType struct ? replace(struct, change) : type;
  }
}
