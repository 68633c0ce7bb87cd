package dev.outfall.connector.delta.spark;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import java.math.BigDecimal;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A view of one of Spark's rows or arrays. */
final class InternalValues implements Values, Bytes {
  private final boolean oneType;
  private final DataType[] types;
  private final Kind[] kinds;
  private final InternalValues[] inside;
  private final InternalValues[] mapValues;
  private SpecializedGetters source = InternalRow.empty();
  private int size;
  private byte[] bytes = new byte[0];

  private InternalValues(boolean oneType, DataType... types) {
    this.oneType = oneType;
    this.types = types;
    kinds = Arrays.stream(types).map(Kind::of).toArray(Kind[]::new);
    inside = new InternalValues[types.length];
    mapValues = new InternalValues[types.length];
    for (int i = 0; i < types.length; i++) {
      if (types[i] instanceof StructType struct) {
        inside[i] = of(struct);
      } else if (types[i] instanceof ArrayType array) {
        inside[i] = new InternalValues(true, array.elementType());
      } else if (types[i] instanceof MapType map) {
        inside[i] = new InternalValues(true, map.keyType());
        mapValues[i] = new InternalValues(true, map.valueType());
      }
    }
  }

  static InternalValues of(StructType struct) {
    return new InternalValues(
        false, Arrays.stream(struct.fields()).map(StructField::dataType).toArray(DataType[]::new));
  }

  InternalValues onRow(SpecializedGetters row) {
    source = row;
    size = types.length;
    return this;
  }

  private InternalValues onArray(ArrayData array) {
    source = array;
    size = array.numElements();
    return this;
  }

  private int typeOf(int index) {
    return oneType ? 0 : index;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean isNull(int index) {
    return source.isNullAt(index);
  }

  @Override
  public boolean getBoolean(int index) {
    return source.getBoolean(index);
  }

  @Override
  public long getLong(int index) {
    return switch (kinds[typeOf(index)]) {
      case BYTE -> source.getByte(index);
      case SHORT -> source.getShort(index);
      case INT, DATE, YEAR_MONTH_INTERVAL -> source.getInt(index);
      case DECIMAL -> decimal(index).toUnscaledLong();
      default -> source.getLong(index);
    };
  }

  @Override
  public float getFloat(int index) {
    return source.getFloat(index);
  }

  @Override
  public double getDouble(int index) {
    return kinds[typeOf(index)] == Kind.FLOAT ? source.getFloat(index) : source.getDouble(index);
  }

  @Override
  public BigDecimal getDecimal(int index) {
    return decimal(index).toJavaBigDecimal();
  }

  private Decimal decimal(int index) {
    DecimalType type = (DecimalType) types[typeOf(index)];
    return source.getDecimal(index, type.precision(), type.scale());
  }

  @Override
  public Bytes getBytes(int index) {
    bytes =
        kinds[typeOf(index)] == Kind.STRING
            ? source.getUTF8String(index).getBytes()
            : source.getBinary(index);
    return this;
  }

  @Override
  public Values getStruct(int index) {
    InternalValues fields = inside[typeOf(index)];
    return fields.onRow(source.getStruct(index, fields.types.length));
  }

  @Override
  public Values getArray(int index) {
    return inside[typeOf(index)].onArray(source.getArray(index));
  }

  @Override
  public Values getMapKeys(int index) {
    return inside[typeOf(index)].onArray(source.getMap(index).keyArray());
  }

  @Override
  public Values getMapValues(int index) {
    return mapValues[typeOf(index)].onArray(source.getMap(index).valueArray());
  }

  @Override
  public byte[] array() {
    return bytes;
  }

  @Override
  public int offset() {
    return 0;
  }

  @Override
  public int length() {
    return bytes.length;
  }
}
