package dev.outfall.connector.kafka.source;

import dev.outfall.api.row.Kind;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** What a column can take from a record, besides its value. */
enum RecordPart {
  KEY("key", "STRING or BINARY"),
  HEADERS(
      "headers",
      "ARRAY<STRUCT<key: STRING, value: BINARY>> or MAP<STRING, BINARY>, either also with STRING"
          + " values"),
  TOPIC("topic", "STRING"),
  PARTITION("partition", "INT or BIGINT"),
  OFFSET("offset", "BIGINT"),
  TIMESTAMP("timestamp", "TIMESTAMP"),
  TIMESTAMP_TYPE("timestampType", "INT or BIGINT");

  private final String sparkName;
  private final String types;

  RecordPart(String sparkName, String types) {
    this.sparkName = sparkName;
    this.types = types;
  }

  /**
   * Finds the part that a column is named after.
   *
   * @param bare whether Spark's names count too, which have no underscore
   */
  static Optional<RecordPart> named(String column, boolean bare) {
    return Stream.of(values())
        .filter(
            part ->
                column.equalsIgnoreCase("_" + part.sparkName)
                    || (bare && column.equalsIgnoreCase(part.sparkName)))
        .findFirst();
  }

  /** Returns the types that fit, in words. */
  String types() {
    return types;
  }

  boolean fits(DataType type) {
    Kind kind = Kind.of(type);
    return switch (this) {
      case KEY -> holdsBytes(type);
      case HEADERS -> headerValueType(type).filter(RecordPart::holdsBytes).isPresent();
      case TOPIC -> kind == Kind.STRING;
      case PARTITION, TIMESTAMP_TYPE -> kind == Kind.INT || kind == Kind.LONG;
      case OFFSET -> kind == Kind.LONG;
      case TIMESTAMP -> kind == Kind.TIMESTAMP;
    };
  }

  static boolean holdsBytes(DataType type) {
    return type instanceof StringType || type instanceof BinaryType;
  }

  /** Returns the type of a header's value, if a type has the shape of headers. */
  static Optional<DataType> headerValueType(DataType type) {
    if (type instanceof MapType map && map.keyType() instanceof StringType) {
      return Optional.of(map.valueType());
    }
    return type instanceof ArrayType array
            && array.elementType() instanceof StructType entry
            && entry.size() == 2
            && entry.apply(0).dataType() instanceof StringType
            && entry.apply(0).name().equalsIgnoreCase("key")
            && entry.apply(1).nullable()
        ? Optional.of(entry.apply(1).dataType())
        : Optional.empty();
  }
}
