package dev.outfall.api.sink;

import dev.outfall.api.row.Values;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The rows of a sink in {@link Mode#DEBEZIUM}, which it appends like any others. {@link
 * SinkContext#columns} are then {@code before}, {@code after}, {@code op} and {@code ts_ms}, and
 * {@link SinkContext#key} names fields of the first two.
 */
public final class ChangeEvents {
  private static final int BEFORE = 0;
  private static final int AFTER = 1;

  private ChangeEvents() {}

  /** Returns the columns of the events about rows of this type. */
  public static StructType columns(StructType row) {
    return new StructType()
        .add("before", row)
        .add("after", row)
        .add("op", DataTypes.StringType)
        .add("ts_ms", DataTypes.LongType);
  }

  /** Returns the type of the rows that events with these columns are about. */
  public static StructType rowType(StructType columns) {
    return (StructType) columns.apply(AFTER).dataType();
  }

  /** Returns the row that an event is about: as it is now, or as it was when it was deleted. */
  public static Values row(Values event) {
    return event.getStruct(event.isNull(AFTER) ? BEFORE : AFTER);
  }
}
