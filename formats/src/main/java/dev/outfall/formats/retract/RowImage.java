package dev.outfall.formats.retract;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.row.RowCopy;
import dev.outfall.api.row.Values;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Holds the values that a reader decodes, so that they can be compared with a shard's. */
public final class RowImage implements RowBuilder {
  private final List<@Nullable Object> cells = new ArrayList<>();

  static RowImage of(Values row, StructType columns) {
    RowImage image = new RowImage();
    RowCopy.fields(row, columns, image);
    return image;
  }

  /**
   * Returns a digest that two rows share just if {@code verify} takes them for equal: -0.0 is 0.0,
   * NaN is NaN, and a map has no order.
   */
  ByteBuffer digest(StructType columns) {
    MessageDigest digest = DigestUtils.getSha256Digest();
    add(digest, columns, this);
    return ByteBuffer.wrap(digest.digest());
  }

  private static void add(MessageDigest digest, DataType type, @Nullable Object value) {
    digest.update((byte) (value == null ? 0 : 1));
    if (value instanceof RowImage parts) {
      parts.addParts(digest, type);
    } else if (value instanceof byte[] bytes) {
      add(digest, bytes.length);
      digest.update(bytes);
    } else if (value instanceof Double number) {
      double stored = type instanceof FloatType ? number.floatValue() : number;
      add(digest, stored == 0 ? 0 : Double.doubleToLongBits(stored));
    } else if (value instanceof BigDecimal number) {
      add(digest, type, number.stripTrailingZeros().toPlainString().getBytes(UTF_8));
    } else if (value instanceof Long number) {
      add(digest, number);
    }
  }

  private void addParts(MessageDigest digest, DataType type) {
    if (type instanceof StructType struct) {
      StructField[] fields = struct.fields();
      for (int i = 0; i < fields.length; i++) {
        addCell(digest, fields[i].dataType(), i);
      }
    } else if (type instanceof ArrayType array) {
      add(digest, cells.size());
      for (int i = 0; i < cells.size(); i++) {
        addCell(digest, array.elementType(), i);
      }
    } else if (type instanceof MapType map) {
      List<byte[]> entries = new ArrayList<>();
      MessageDigest entry = DigestUtils.getSha256Digest();
      for (int i = 0; i < cells.size(); i += 2) {
        addCell(entry, map.keyType(), i);
        addCell(entry, map.valueType(), i + 1);
        entries.add(entry.digest());
      }
      add(digest, entries.size());
      entries.stream().sorted(Arrays::compare).forEach(digest::update);
    }
  }

  private void addCell(MessageDigest digest, DataType type, int index) {
    Object value = index < cells.size() ? cells.get(index) : null;
    add(
        digest,
        type,
        type instanceof DecimalType decimal && value instanceof Long unscaled
            ? BigDecimal.valueOf(unscaled, decimal.scale())
            : value);
  }

  private static void add(MessageDigest digest, long number) {
    digest.update(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
  }

  private void set(int index, @Nullable Object value) {
    while (cells.size() <= index) {
      cells.add(null);
    }
    cells.set(index, value);
  }

  @Override
  public void setNull(int index) {
    set(index, null);
  }

  @Override
  public void setBoolean(int index, boolean value) {
    set(index, value ? 1L : 0L);
  }

  @Override
  public void setLong(int index, long value) {
    set(index, value);
  }

  @Override
  public void setDouble(int index, double value) {
    set(index, value);
  }

  @Override
  public void setDecimal(int index, BigDecimal value) {
    set(index, value);
  }

  @Override
  public void setString(int index, String value) {
    set(index, value.getBytes(UTF_8));
  }

  @Override
  public void setBytes(int index, byte[] value) {
    set(index, value);
  }

  @Override
  public RowBuilder setStruct(int index) {
    RowImage parts = new RowImage();
    set(index, parts);
    return parts;
  }

  @Override
  public RowBuilder setArray(int index) {
    return setStruct(index);
  }

  @Override
  public RowBuilder setMap(int index) {
    return setStruct(index);
  }
}
