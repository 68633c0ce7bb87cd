package dev.outfall.engine.spark;

import dev.outfall.api.row.RowBuilder;
import java.math.BigDecimal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The part of a row builder that sets values which are objects to Spark in any case. */
abstract class ObjectValueBuilder implements RowBuilder {
  abstract DataType type(int index);

  abstract void set(int index, @Nullable Object value);

  final void setUnscaled(int index, long value) {
    DecimalType type = (DecimalType) type(index);
    set(index, Decimal.apply(value, type.precision(), type.scale()));
  }

  @Override
  public final void setNull(int index) {
    set(index, null);
  }

  @Override
  public final void setDecimal(int index, BigDecimal value) {
    DecimalType type = (DecimalType) type(index);
    // Unlike Spark, setScale throws rather than round.
    set(index, Decimal.apply(value.setScale(type.scale()), type.precision(), type.scale()));
  }

  @Override
  public final void setString(int index, String value) {
    set(index, UTF8String.fromString(value));
  }

  @Override
  public final void setBytes(int index, byte[] value) {
    set(index, type(index) instanceof StringType ? UTF8String.fromBytes(value) : value);
  }

  @Override
  public final RowBuilder setStruct(int index) {
    NestedBuilder nested = new NestedBuilder(type(index));
    set(index, nested);
    return nested;
  }

  @Override
  public final RowBuilder setArray(int index) {
    return setStruct(index);
  }

  @Override
  public final RowBuilder setMap(int index) {
    return setStruct(index);
  }
}
