package dev.outfall.engine.outbox;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row, struct or array in Spark's binary layout, in place. Having our own reader keeps
 * sealed shards readable whatever becomes of Spark's internal classes, and allocates nothing.
 *
 * <p>All numbers are little-endian. A struct is a bitmap of nulls in 8-byte words, then 8 bytes for
 * each field. An array is an 8-byte count, the bitmap, then elements of their natural width. A
 * value of varying size is stored later on, and its slot holds its offset and size. A map is the
 * size of its array of keys, that array, then the array of values.
 */
public final class BinaryValues implements Values {
  private static final VarHandle SHORT = view(short[].class);
  private static final VarHandle INT = view(int[].class);
  private static final VarHandle LONG = view(long[].class);
  private static final int LONG_DIGITS = 18;

  /** How one field, or every element of an array, is stored. */
  private static final class Slot {
    final int width;
    final int scale;
    final boolean isLongDecimal;
    final @Nullable BinaryValues nested;
    final @Nullable BinaryValues mapValues;

    Slot(DataType type) {
      width =
          switch (Kind.of(type)) {
            case BOOLEAN, BYTE -> 1;
            case SHORT -> 2;
            case INT, FLOAT, DATE, YEAR_MONTH_INTERVAL -> 4;
            default -> 8;
          };
      scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
      isLongDecimal = type instanceof DecimalType decimal && decimal.precision() <= LONG_DIGITS;
      if (type instanceof StructType struct) {
        nested = new BinaryValues(struct);
      } else if (type instanceof ArrayType array) {
        nested = ofElements(array.elementType());
      } else {
        nested = type instanceof MapType map ? ofElements(map.keyType()) : null;
      }
      mapValues = type instanceof MapType map ? ofElements(map.valueType()) : null;
    }
  }

  private final class View implements Bytes {
    int offset;
    int length;

    @Override
    public byte[] array() {
      return data;
    }

    @Override
    public int offset() {
      return offset;
    }

    @Override
    public int length() {
      return length;
    }
  }

  private final Slot[] slots;
  private final boolean isArray;
  private final int stride;
  private final View view = new View();
  private byte[] data = new byte[0];
  private int start;
  private int size;
  private int nulls;
  private int firstSlot;

  public BinaryValues(StructType columns) {
    this(
        Arrays.stream(columns.fields())
            .map(field -> new Slot(field.dataType()))
            .toArray(Slot[]::new),
        false);
  }

  private BinaryValues(Slot[] slots, boolean isArray) {
    this.slots = slots;
    this.isArray = isArray;
    this.stride = isArray ? slots[0].width : 8;
  }

  private static BinaryValues ofElements(DataType type) {
    return new BinaryValues(new Slot[] {new Slot(type)}, true);
  }

  /** Moves the view to the value that starts at an offset. */
  public BinaryValues at(byte[] bytes, int offset) {
    data = bytes;
    start = offset;
    size = isArray ? (int) (long) LONG.get(bytes, offset) : slots.length;
    nulls = isArray ? offset + 8 : offset;
    firstSlot = nulls + (size + 63) / 64 * 8;
    return this;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean isNull(int index) {
    return (data[nulls + (index >>> 3)] & (1 << (index & 7))) != 0;
  }

  @Override
  public boolean getBoolean(int index) {
    return data[address(index)] != 0;
  }

  @Override
  public long getLong(int index) {
    int address = address(index);
    return switch (slot(index).width) {
      case 8 -> (long) LONG.get(data, address);
      case 4 -> (int) INT.get(data, address);
      case 2 -> (short) SHORT.get(data, address);
      default -> data[address];
    };
  }

  @Override
  public float getFloat(int index) {
    return Float.intBitsToFloat((int) INT.get(data, address(index)));
  }

  @Override
  public double getDouble(int index) {
    return slot(index).width == 4 ? getFloat(index) : Double.longBitsToDouble(getLong(index));
  }

  @Override
  public BigDecimal getDecimal(int index) {
    Slot slot = slot(index);
    if (slot.isLongDecimal) {
      return BigDecimal.valueOf(getLong(index), slot.scale);
    }
    Bytes bytes = getBytes(index);
    return new BigDecimal(new BigInteger(data, bytes.offset(), bytes.length()), slot.scale);
  }

  @Override
  public Bytes getBytes(int index) {
    view.offset = offsetOfValue(index);
    view.length = (int) INT.get(data, address(index));
    return view;
  }

  @Override
  public Values getStruct(int index) {
    return requireNonNull(slot(index).nested).at(data, offsetOfValue(index));
  }

  @Override
  public Values getArray(int index) {
    return getStruct(index);
  }

  @Override
  public Values getMapKeys(int index) {
    return requireNonNull(slot(index).nested).at(data, offsetOfValue(index) + 8);
  }

  @Override
  public Values getMapValues(int index) {
    int map = offsetOfValue(index);
    return requireNonNull(slot(index).mapValues)
        .at(data, map + 8 + (int) (long) LONG.get(data, map));
  }

  private int offsetOfValue(int index) {
    return start + (int) INT.get(data, address(index) + 4);
  }

  private int address(int index) {
    return firstSlot + index * stride;
  }

  private Slot slot(int index) {
    return slots[isArray ? 0 : index];
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }
}
