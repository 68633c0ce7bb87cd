package dev.outfall.api.row;

import java.math.BigDecimal;

/**
 * Takes one row's values, in any order and in the units that {@link Kind} gives. A value that is
 * not set is null. The caller checks that a value fits its type.
 */
public interface RowBuilder {
  /** Needed only to give an array or map a null element. */
  void setNull(int index);

  void setBoolean(int index, boolean value);

  /** Sets any type that is stored as a whole number; a DECIMAL of up to 18 digits, unscaled. */
  void setLong(int index, long value);

  /** Sets a DOUBLE or a FLOAT. */
  void setDouble(int index, double value);

  /** Sets a DECIMAL to a value that needs no rounding. */
  void setDecimal(int index, BigDecimal value);

  void setString(int index, String value);

  /** Sets a BINARY, or a STRING from UTF-8. The builder keeps the array. */
  void setBytes(int index, byte[] value);

  /** Starts a struct, and returns the builder of its fields. */
  RowBuilder setStruct(int index);

  /** Starts an array, and returns the builder of its elements: set them from 0 up. */
  RowBuilder setArray(int index);

  /** Starts a map, and returns a builder in which entry n has its key at 2n and its value next. */
  RowBuilder setMap(int index);
}
