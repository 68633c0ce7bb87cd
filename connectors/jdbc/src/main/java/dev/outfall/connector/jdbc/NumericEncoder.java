package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Values;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.postgresql.util.ByteConverter;

/** Writes a number of up to 18 digits, or a LONG, as a {@code numeric} without allocating. */
final class NumericEncoder implements CopyEncoder {
  private static final int BASE = 10_000;
  private static final int DIGITS_IN_A_GROUP = 4;
  private static final short NEGATIVE = 0x4000;

  private final int scale;
  private final int fractionGroups;

  /** Groups are counted from the point, so the last one is filled up with zeros by this factor. */
  private final int padding;

  private final short[] groups = new short[6];

  private NumericEncoder(int scale) {
    this.scale = scale;
    this.fractionGroups = (scale + DIGITS_IN_A_GROUP - 1) / DIGITS_IN_A_GROUP;
    this.padding = (int) Math.pow(10, fractionGroups * DIGITS_IN_A_GROUP - scale);
  }

  static CopyEncoder of(DataType input) {
    if (!(input instanceof DecimalType decimal)) {
      return new NumericEncoder(0);
    }
    if (decimal.precision() <= 18) {
      return new NumericEncoder(decimal.scale());
    }
    return (values, index, out) -> {
      byte[] numeric = ByteConverter.numeric(values.getDecimal(index));
      out.field(numeric.length).put(numeric);
    };
  }

  @Override
  public void encode(Values values, int index, CopyBuffer out) {
    long unscaled = values.getLong(index);
    int count = 0;
    groups[count++] = (short) (Math.abs(unscaled % (BASE / padding)) * padding);
    for (long rest = unscaled / (BASE / padding); rest != 0; rest /= BASE) {
      groups[count++] = (short) Math.abs(rest % BASE);
    }
    ByteBuffer field =
        out.field((4 + count) * Short.BYTES)
            .putShort((short) count)
            .putShort((short) (count - fractionGroups - 1))
            .putShort(unscaled < 0 ? NEGATIVE : 0)
            .putShort((short) scale);
    while (count > 0) {
      field.putShort(groups[--count]);
    }
  }
}
