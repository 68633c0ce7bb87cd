package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Puts a table's numbers into a column of any numeric type, unless that would change them. */
final class ExactNumbers {
  private final DataType type;
  private final Kind kind;

  ExactNumbers(DataType type) {
    this.type = type;
    this.kind = Kind.of(type);
  }

  static boolean fitsDouble(long value) {
    return (long) (double) value == value && value != Long.MAX_VALUE;
  }

  void setWhole(RowBuilder row, int index, long value) throws UnfitValueException {
    if (kind == Kind.DECIMAL) {
      setDecimal(row, index, BigDecimal.valueOf(value));
    } else if ((kind == Kind.FLOAT || kind == Kind.DOUBLE) && fitsDouble(value)) {
      setFloating(row, index, (double) value);
    } else if (isInRange(value)) {
      row.setLong(index, value);
    } else {
      throw new UnfitValueException(value, type);
    }
  }

  void setFloating(RowBuilder row, int index, double value) throws UnfitValueException {
    if (kind == Kind.DOUBLE || (kind == Kind.FLOAT && Double.compare((float) value, value) == 0)) {
      row.setDouble(index, value);
    } else if (kind != Kind.FLOAT
        && value >= -0x1p63
        && value < 0x1p63
        && value == Math.rint(value)) {
      setWhole(row, index, (long) value);
    } else {
      throw new UnfitValueException(value, type);
    }
  }

  void setDecimal(RowBuilder row, int index, BigDecimal value) throws UnfitValueException {
    try {
      if (type instanceof DecimalType decimal) {
        BigDecimal scaled = value.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > decimal.precision()) {
          throw new UnfitValueException(value, type);
        }
        row.setDecimal(index, scaled);
      } else {
        setWhole(row, index, value.longValueExact());
      }
    } catch (ArithmeticException e) {
      throw new UnfitValueException(value, type);
    }
  }

  private boolean isInRange(long value) {
    return switch (kind) {
      case BYTE -> value == (byte) value;
      case SHORT -> value == (short) value;
      case INT -> value == (int) value;
      default -> kind == Kind.LONG;
    };
  }
}
