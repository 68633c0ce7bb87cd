package dev.outfall.connector.delta;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Holds copies of rows in three flat arrays. Each value has a slot of 64 bits: the value itself, or
 * the start and length of its bytes or of the slots inside it. A map's values follow its keys.
 */
final class RowBuffer {
  /** A decimal with more digits is kept as the bytes of its unscaled value. */
  static final int LONG_DIGITS = 18;

  private final View rows;
  private long[] slots = new long[1024];
  private boolean[] present = new boolean[slots.length];
  private byte[] bytes = new byte[4096];
  private int slotCount;
  private int byteCount;

  RowBuffer(StructType shape) {
    rows = fields(shape);
  }

  /** Adds slots that hold null, and returns the first. */
  int reserve(int count) {
    int first = slotCount;
    slotCount = Math.addExact(first, count);
    if (slotCount > slots.length) {
      slots = Arrays.copyOf(slots, grown(slotCount));
      present = Arrays.copyOf(present, slots.length);
    }
    Arrays.fill(present, first, slotCount, false);
    return first;
  }

  void setLong(int slot, long value) {
    slots[slot] = value;
    present[slot] = true;
  }

  void setDouble(int slot, double value) {
    setLong(slot, Double.doubleToRawLongBits(value));
  }

  void setBytes(int slot, byte[] array, int offset, int length) {
    int start = byteCount;
    byteCount = Math.addExact(start, length);
    if (byteCount > bytes.length) {
      bytes = Arrays.copyOf(bytes, grown(byteCount));
    }
    System.arraycopy(array, offset, bytes, start, length);
    setRange(slot, start, length);
  }

  void setRange(int slot, int start, int length) {
    setLong(slot, ((long) start << Integer.SIZE) | length);
  }

  /** Returns the row that starts at a slot. The view is reused by the next call. */
  Values row(int start) {
    return rows.at(start, rows.types.length);
  }

  /** Returns how many bytes are in use. */
  long size() {
    return (Long.BYTES + 1L) * slotCount + byteCount;
  }

  void clear() {
    slotCount = 0;
    byteCount = 0;
  }

  private static int grown(int needed) {
    return Math.max(needed, needed + needed / 2);
  }

  private View fields(StructType struct) {
    return new View(
        false, Arrays.stream(struct.fields()).map(StructField::dataType).toArray(DataType[]::new));
  }

  private final class View implements Values, Bytes {
    private final boolean oneType;
    private final DataType[] types;
    private final View[] inside;
    private final View[] mapValues;
    private int start;
    private int size;
    private int lastBytes;

    View(boolean oneType, DataType... types) {
      this.oneType = oneType;
      this.types = types;
      inside = new View[types.length];
      mapValues = new View[types.length];
      for (int i = 0; i < types.length; i++) {
        if (types[i] instanceof StructType struct) {
          inside[i] = fields(struct);
        } else if (types[i] instanceof ArrayType array) {
          inside[i] = new View(true, array.elementType());
        } else if (types[i] instanceof MapType map) {
          inside[i] = new View(true, map.keyType());
          mapValues[i] = new View(true, map.valueType());
        }
      }
    }

    View at(int firstSlot, int count) {
      start = firstSlot;
      size = count;
      return this;
    }

    private int typeOf(int index) {
      return oneType ? 0 : index;
    }

    private int rangeStart(int index) {
      return (int) (getLong(index) >>> Integer.SIZE);
    }

    private int rangeLength(int index) {
      return (int) getLong(index);
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public boolean isNull(int index) {
      return !present[start + index];
    }

    @Override
    public boolean getBoolean(int index) {
      return getLong(index) != 0;
    }

    @Override
    public long getLong(int index) {
      return slots[start + index];
    }

    @Override
    public float getFloat(int index) {
      return (float) getDouble(index);
    }

    @Override
    public double getDouble(int index) {
      return Double.longBitsToDouble(getLong(index));
    }

    @Override
    public BigDecimal getDecimal(int index) {
      DecimalType type = (DecimalType) types[typeOf(index)];
      return type.precision() <= LONG_DIGITS
          ? BigDecimal.valueOf(getLong(index), type.scale())
          : new BigDecimal(
              new BigInteger(bytes, rangeStart(index), rangeLength(index)), type.scale());
    }

    @Override
    public Bytes getBytes(int index) {
      lastBytes = index;
      return this;
    }

    @Override
    public Values getStruct(int index) {
      return inside[typeOf(index)].at(rangeStart(index), rangeLength(index));
    }

    @Override
    public Values getArray(int index) {
      return getStruct(index);
    }

    @Override
    public Values getMapKeys(int index) {
      return getStruct(index);
    }

    @Override
    public Values getMapValues(int index) {
      return mapValues[typeOf(index)].at(
          rangeStart(index) + rangeLength(index), rangeLength(index));
    }

    @Override
    public byte[] array() {
      return bytes;
    }

    @Override
    public int offset() {
      return rangeStart(lastBytes);
    }

    @Override
    public int length() {
      return rangeLength(lastBytes);
    }
  }
}
