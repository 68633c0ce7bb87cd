package dev.outfall.api.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;

/**
 * A view of a row's columns, a struct's fields or an array's elements. {@link Kind} says which
 * method reads which type; check {@link #isNull} first.
 *
 * <p>Nothing is copied, so a view is good only until the next row. A nested view is also reused by
 * the next call for the same column, or for any element of the same array.
 */
public interface Values {
  int size();

  boolean isNull(int index);

  boolean getBoolean(int index);

  /** Reads any type that is stored as a whole number. */
  long getLong(int index);

  float getFloat(int index);

  /** Reads a DOUBLE, or a FLOAT widened exactly. */
  double getDouble(int index);

  BigDecimal getDecimal(int index);

  /** Reads a STRING or BINARY. The view is reused by the next call on these values. */
  Bytes getBytes(int index);

  /** Copies a STRING, with U+FFFD for bytes that are not UTF-8. */
  default String getString(int index) {
    Bytes bytes = getBytes(index);
    return new String(bytes.array(), bytes.offset(), bytes.length(), UTF_8);
  }

  Values getStruct(int index);

  Values getArray(int index);

  Values getMapKeys(int index);

  Values getMapValues(int index);
}
