package dev.outfall.engine.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** Builds one struct, array or map. It stands in its parent until the row is finished. */
final class NestedBuilder extends ObjectValueBuilder {
  private final DataType type;
  private final List<@Nullable Object> values = new ArrayList<>();

  NestedBuilder(DataType type) {
    this.type = type;
  }

  /** Returns the value that a builder stands for; any other value is returned as it is. */
  static @Nullable Object finish(@Nullable Object value) {
    if (!(value instanceof NestedBuilder builder)) {
      return value;
    }
    if (builder.type instanceof StructType struct) {
      return new GenericInternalRow(builder.take(0, 1, struct.size()));
    }
    if (builder.type instanceof ArrayType) {
      return new GenericArrayData(builder.take(0, 1, builder.values.size()));
    }
    int entries = (builder.values.size() + 1) / 2;
    return new ArrayBasedMapData(
        new GenericArrayData(builder.take(0, 2, entries)),
        new GenericArrayData(builder.take(1, 2, entries)));
  }

  private @Nullable Object[] take(int first, int step, int count) {
    @Nullable Object[] taken = new Object[count];
    for (int i = 0; i < count && first + i * step < values.size(); i++) {
      taken[i] = finish(values.get(first + i * step));
    }
    return taken;
  }

  @Override
  DataType type(int index) {
    if (type instanceof MapType map) {
      return index % 2 == 0 ? map.keyType() : map.valueType();
    }
    return type instanceof StructType struct
        ? struct.apply(index).dataType()
        : ((ArrayType) type).elementType();
  }

  @Override
  void set(int index, @Nullable Object value) {
    while (values.size() <= index) {
      values.add(null);
    }
    values.set(index, value);
  }

  @Override
  public void setBoolean(int index, boolean value) {
    set(index, value);
  }

  @Override
  public void setLong(int index, long value) {
    DataType element = type(index);
    if (element instanceof DecimalType) {
      setUnscaled(index, value);
    } else if (element instanceof ByteType) {
      set(index, (byte) value);
    } else if (element instanceof ShortType) {
      set(index, (short) value);
    } else if (element instanceof IntegerType
        || element instanceof DateType
        || element instanceof YearMonthIntervalType) {
      set(index, (int) value);
    } else {
      set(index, value);
    }
  }

  @Override
  public void setDouble(int index, double value) {
    if (type(index) instanceof FloatType) {
      set(index, (float) value);
    } else {
      set(index, value);
    }
  }
}
