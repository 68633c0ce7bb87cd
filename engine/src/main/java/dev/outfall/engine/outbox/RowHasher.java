package dev.outfall.engine.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * Hashes a row's canonical values; a digest is the sum of these hashes. The hash is the same
 * whatever the columns' order and letter case, with or without columns that are null, and however
 * wide a number's type is. It is a stored format: digests outlive the rows that made them.
 */
public final class RowHasher {
  private static final XXHash64 BYTES = XXHashFactory.fastestJavaInstance().hash64();
  private static final long ODD = 0x9E3779B97F4A7C15L;
  private static final long NULL = 0x6E756C6C6E756C6CL;
  private static final long FRACTION = 0x6672616374696F6EL;

  private interface ValueHasher {
    long hash(Values values, int index);
  }

  private final int[] positions;
  private final long[] names;
  private final ValueHasher[] columns;

  public RowHasher(StructType type) {
    this(type, List.of(type.fieldNames()));
  }

  /** Hashes only some of the columns, such as a key. */
  public RowHasher(StructType type, List<String> chosen) {
    positions = chosen.stream().mapToInt(type::fieldIndex).toArray();
    names =
        chosen.stream()
            .map(name -> name.toLowerCase(Locale.ROOT).getBytes(UTF_8))
            .mapToLong(name -> BYTES.hash(name, 0, name.length, 0))
            .toArray();
    columns =
        chosen.stream()
            .map(name -> hasher(type.apply(name).dataType()))
            .toArray(ValueHasher[]::new);
  }

  public long hash(Values row) {
    long sum = ODD;
    for (int i = 0; i < columns.length; i++) {
      if (!row.isNull(positions[i])) {
        sum += mix(names[i] + columns[i].hash(row, positions[i]));
      }
    }
    return mix(sum);
  }

  private static ValueHasher hasher(DataType type) {
    return switch (Kind.of(type)) {
      case BOOLEAN -> (values, i) -> values.getBoolean(i) ? 1 : 0;
      case BYTE,
          SHORT,
          INT,
          LONG,
          DATE,
          TIMESTAMP,
          TIMESTAMP_NTZ,
          YEAR_MONTH_INTERVAL,
          DAY_TIME_INTERVAL ->
          Values::getLong;
      case FLOAT, DOUBLE -> (values, i) -> ofDouble(values.getDouble(i));
      case DECIMAL -> {
        int scale = ((DecimalType) type).scale();
        yield ((DecimalType) type).precision() <= 18
            ? (values, i) -> ofDecimal(values.getLong(i), scale)
            : (values, i) -> ofDecimal(values.getDecimal(i));
      }
      case STRING, BINARY ->
          (values, i) -> {
            Bytes bytes = values.getBytes(i);
            return BYTES.hash(bytes.array(), bytes.offset(), bytes.length(), 0);
          };
      case STRUCT -> {
        RowHasher fields = new RowHasher((StructType) type);
        yield (values, i) -> fields.hash(values.getStruct(i));
      }
      case ARRAY -> ofArray(orNull(hasher(((ArrayType) type).elementType())));
      case MAP ->
          ofMap(hasher(((MapType) type).keyType()), orNull(hasher(((MapType) type).valueType())));
    };
  }

  private static ValueHasher ofArray(ValueHasher element) {
    return (values, index) -> {
      Values elements = values.getArray(index);
      long hash = ODD;
      for (int i = 0; i < elements.size(); i++) {
        hash = mix(hash + ODD) + element.hash(elements, i);
      }
      return hash;
    };
  }

  /** Sums the entries, since a destination may keep them in another order. */
  private static ValueHasher ofMap(ValueHasher key, ValueHasher value) {
    return (values, index) -> {
      Values keys = values.getMapKeys(index);
      Values entries = values.getMapValues(index);
      long sum = ODD;
      for (int i = 0; i < keys.size(); i++) {
        sum += mix(mix(key.hash(keys, i) + ODD) + value.hash(entries, i));
      }
      return sum;
    };
  }

  private static ValueHasher orNull(ValueHasher hasher) {
    return (values, i) -> values.isNull(i) ? NULL : hasher.hash(values, i);
  }

  private static long ofDouble(double value) {
    return Math.abs(value) < 0x1p63 && value == Math.rint(value)
        ? (long) value
        : mix(Double.doubleToLongBits(value) ^ FRACTION);
  }

  private static long ofDecimal(long unscaled, int scale) {
    while (scale > 0 && unscaled % 10 == 0) {
      unscaled /= 10;
      scale--;
    }
    return scale == 0 ? unscaled : mix(mix(FRACTION + scale) + unscaled);
  }

  private static long ofDecimal(BigDecimal value) {
    BigDecimal shortest = value.stripTrailingZeros();
    int scale = Math.max(0, shortest.scale());
    BigInteger unscaled = shortest.setScale(scale).unscaledValue();
    if (unscaled.bitLength() < Long.SIZE) {
      return ofDecimal(unscaled.longValue(), scale);
    }
    byte[] bytes = unscaled.toByteArray();
    return BYTES.hash(bytes, 0, bytes.length, scale);
  }

  /** The finishing step of SplitMix64. */
  private static long mix(long value) {
    long z = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }
}
