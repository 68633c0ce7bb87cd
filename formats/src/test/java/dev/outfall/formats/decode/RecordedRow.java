package dev.outfall.formats.decode;

import dev.outfall.api.row.RowBuilder;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Keeps the values that it is given, and prints them as {@code [1, null, [a, b]]}. */
public final class RecordedRow implements RowBuilder {
  final List<Object> values = new ArrayList<>();

  public RecordedRow(int size) {
    values.addAll(Arrays.asList(new Object[size]));
  }

  private <T> T set(int index, T value) {
    while (values.size() <= index) {
      values.add(null);
    }
    values.set(index, value);
    return value;
  }

  @Override
  public void setNull(int index) {
    set(index, null);
  }

  @Override
  public void setBoolean(int index, boolean value) {
    set(index, value);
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
    set(index, value.toPlainString());
  }

  @Override
  public void setString(int index, String value) {
    set(index, value);
  }

  @Override
  public void setBytes(int index, byte[] value) {
    set(index, Arrays.toString(value));
  }

  @Override
  public RowBuilder setStruct(int index) {
    return set(index, new RecordedRow(0));
  }

  @Override
  public RowBuilder setArray(int index) {
    return setStruct(index);
  }

  @Override
  public RowBuilder setMap(int index) {
    return setStruct(index);
  }

  @Override
  public String toString() {
    return values.toString();
  }
}
