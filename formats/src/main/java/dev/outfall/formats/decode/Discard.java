package dev.outfall.formats.decode;

import dev.outfall.api.row.RowBuilder;
import java.math.BigDecimal;

/** Takes values and keeps none. */
enum Discard implements RowBuilder {
  ROW;

  @Override
  public void setNull(int index) {}

  @Override
  public void setBoolean(int index, boolean value) {}

  @Override
  public void setLong(int index, long value) {}

  @Override
  public void setDouble(int index, double value) {}

  @Override
  public void setDecimal(int index, BigDecimal value) {}

  @Override
  public void setString(int index, String value) {}

  @Override
  public void setBytes(int index, byte[] value) {}

  @Override
  public RowBuilder setStruct(int index) {
    return this;
  }

  @Override
  public RowBuilder setArray(int index) {
    return this;
  }

  @Override
  public RowBuilder setMap(int index) {
    return this;
  }
}
