package dev.outfall.api.row;

import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Copies values out of a view, which is good only until the next row. */
public final class RowCopy {
  private RowCopy() {}

  /** Sets each of a row's columns, or of a struct's fields, at its own index. */
  public static void fields(Values from, StructType type, RowBuilder to) {
    StructField[] fields = type.fields();
    for (int i = 0; i < fields.length; i++) {
      value(from, i, fields[i].dataType(), to, i);
    }
  }

  private static void value(Values from, int index, DataType type, RowBuilder to, int at) {
    if (from.isNull(index)) {
      to.setNull(at);
      return;
    }
    switch (Kind.of(type)) {
      case BOOLEAN -> to.setBoolean(at, from.getBoolean(index));
      case FLOAT, DOUBLE -> to.setDouble(at, from.getDouble(index));
      case DECIMAL -> to.setDecimal(at, from.getDecimal(index));
      case STRING, BINARY -> {
        Bytes bytes = from.getBytes(index);
        to.setBytes(
            at, Arrays.copyOfRange(bytes.array(), bytes.offset(), bytes.offset() + bytes.length()));
      }
      case STRUCT -> fields(from.getStruct(index), (StructType) type, to.setStruct(at));
      case ARRAY -> {
        Values elements = from.getArray(index);
        RowBuilder array = to.setArray(at);
        for (int i = 0; i < elements.size(); i++) {
          value(elements, i, ((ArrayType) type).elementType(), array, i);
        }
      }
      case MAP -> {
        Values keys = from.getMapKeys(index);
        Values values = from.getMapValues(index);
        RowBuilder map = to.setMap(at);
        for (int i = 0; i < keys.size(); i++) {
          value(keys, i, ((MapType) type).keyType(), map, 2 * i);
          value(values, i, ((MapType) type).valueType(), map, 2 * i + 1);
        }
      }
      default -> to.setLong(at, from.getLong(index));
    }
  }
}
