package dev.outfall.api.row;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/**
 * The column types that reach a connector. The planner refuses every other type by column name.
 * Each constant says which method of {@link Values} reads it and what the number means; {@link
 * RowBuilder} takes the same numbers.
 */
public enum Kind {
  BOOLEAN,
  /** Read with {@code getLong}, as are the next three. */
  BYTE,
  SHORT,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  /** Read with {@code getDecimal}, or up to 18 digits with {@code getLong}, unscaled. */
  DECIMAL,
  /** Read with {@code getBytes} as UTF-8, which Spark does not promise to be valid. */
  STRING,
  BINARY,
  /** Read with {@code getLong}: days since 1970-01-01, in the proleptic Gregorian calendar. */
  DATE,
  /** Read with {@code getLong}: microseconds since 1970-01-01T00:00Z. */
  TIMESTAMP,
  /** Read with {@code getLong}: microseconds since 1970-01-01T00:00 on a clock with no zone. */
  TIMESTAMP_NTZ,
  /** Read with {@code getLong}: months. */
  YEAR_MONTH_INTERVAL,
  /** Read with {@code getLong}: microseconds. */
  DAY_TIME_INTERVAL,
  ARRAY,
  MAP,
  STRUCT;

  private static final Map<Class<?>, Kind> BY_TYPE =
      Map.ofEntries(
          Map.entry(BooleanType.class, BOOLEAN),
          Map.entry(ByteType.class, BYTE),
          Map.entry(ShortType.class, SHORT),
          Map.entry(IntegerType.class, INT),
          Map.entry(LongType.class, LONG),
          Map.entry(FloatType.class, FLOAT),
          Map.entry(DoubleType.class, DOUBLE),
          Map.entry(DecimalType.class, DECIMAL),
          Map.entry(StringType.class, STRING),
          Map.entry(BinaryType.class, BINARY),
          Map.entry(DateType.class, DATE),
          Map.entry(TimestampType.class, TIMESTAMP),
          Map.entry(TimestampNTZType.class, TIMESTAMP_NTZ),
          Map.entry(YearMonthIntervalType.class, YEAR_MONTH_INTERVAL),
          Map.entry(DayTimeIntervalType.class, DAY_TIME_INTERVAL),
          Map.entry(ArrayType.class, ARRAY),
          Map.entry(MapType.class, MAP),
          Map.entry(StructType.class, STRUCT));

  /**
   * Returns the kind of a type that the planner let through. Call it once a column, not once a row.
   */
  public static Kind of(DataType type) {
    return find(type)
        .orElseThrow(() -> new IllegalArgumentException("Cannot carry type: " + type.sql()));
  }

  public static Optional<Kind> find(DataType type) {
    return BY_TYPE.entrySet().stream()
        .filter(entry -> entry.getKey().isInstance(type))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  public boolean isNested() {
    return this == ARRAY || this == MAP || this == STRUCT;
  }
}
