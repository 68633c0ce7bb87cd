package dev.outfall.engine.spark;

import dev.outfall.api.row.Kind;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Builds Spark's rows in one reused object. Only values inside nested columns are boxed. */
final class InternalRowBuilder extends ObjectValueBuilder {
  private final SpecificInternalRow row;
  private final DataType[] types;
  private final Kind[] kinds;
  private final int[] nested;

  InternalRowBuilder(StructType columns) {
    row = new SpecificInternalRow(columns);
    types = Arrays.stream(columns.fields()).map(StructField::dataType).toArray(DataType[]::new);
    kinds = Arrays.stream(types).map(Kind::of).toArray(Kind[]::new);
    nested = IntStream.range(0, kinds.length).filter(i -> kinds[i].isNested()).toArray();
  }

  void clear() {
    for (int i = 0; i < types.length; i++) {
      row.setNullAt(i);
    }
  }

  InternalRow row() {
    for (int column : nested) {
      if (!row.isNullAt(column)) {
        row.update(column, NestedBuilder.finish(row.genericGet(column)));
      }
    }
    return row;
  }

  @Override
  DataType type(int index) {
    return types[index];
  }

  @Override
  void set(int index, @Nullable Object value) {
    row.update(index, value);
  }

  @Override
  public void setBoolean(int index, boolean value) {
    row.setBoolean(index, value);
  }

  @Override
  public void setLong(int index, long value) {
    switch (kinds[index]) {
      case BYTE -> row.setByte(index, (byte) value);
      case SHORT -> row.setShort(index, (short) value);
      case INT, DATE, YEAR_MONTH_INTERVAL -> row.setInt(index, (int) value);
      case DECIMAL -> setUnscaled(index, value);
      default -> row.setLong(index, value);
    }
  }

  @Override
  public void setDouble(int index, double value) {
    if (kinds[index] == Kind.FLOAT) {
      row.setFloat(index, (float) value);
    } else {
      row.setDouble(index, value);
    }
  }
}
