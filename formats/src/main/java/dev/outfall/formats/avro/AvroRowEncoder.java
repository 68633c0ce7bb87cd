package dev.outfall.formats.avro;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.ByteBuilder;
import dev.outfall.formats.encode.RowEncoder;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.encode.Utf8Check;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Encodes a row in Avro's binary form, under the schema that {@link AvroSchemas} gives it. */
final class AvroRowEncoder implements RowEncoder {
  private interface ValueEncoder {
    void write(Values values, int index) throws IOException;
  }

  private final ByteBuilder buffer = new ByteBuilder();
  private final Encoder out = EncoderFactory.get().directBinaryEncoder(buffer, null);
  private final byte[] prefix;
  private final Utf8Check utf8;
  private final int[] indexes;
  private final ValueEncoder[] columns;

  /** Starts each record with the given bytes. */
  AvroRowEncoder(Selection selection, byte[] prefix) {
    this.prefix = prefix;
    this.utf8 = new Utf8Check(selection);
    this.indexes = selection.indexes();
    this.columns = fields(selection.columns());
  }

  @Override
  public Bytes encode(Values row) throws UnencodableException {
    utf8.check(row);
    buffer.clear();
    buffer.write(prefix, 0, prefix.length);
    try {
      for (int i = 0; i < columns.length; i++) {
        columns[i].write(row, indexes[i]);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return buffer;
  }

  private ValueEncoder[] fields(StructType struct) {
    return Stream.of(struct.fields())
        .map(field -> optional(field.dataType()))
        .toArray(ValueEncoder[]::new);
  }

  private ValueEncoder optional(DataType type) {
    ValueEncoder present = of(type);
    return (values, index) -> {
      if (values.isNull(index)) {
        out.writeIndex(0);
      } else {
        out.writeIndex(1);
        present.write(values, index);
      }
    };
  }

  private ValueEncoder of(DataType type) {
    return switch (Kind.of(type)) {
      case BOOLEAN -> (values, index) -> out.writeBoolean(values.getBoolean(index));
      // An int is written just as a long of the same value is.
      case BYTE,
          SHORT,
          INT,
          LONG,
          DATE,
          TIMESTAMP,
          TIMESTAMP_NTZ,
          YEAR_MONTH_INTERVAL,
          DAY_TIME_INTERVAL ->
          (values, index) -> out.writeLong(values.getLong(index));
      case FLOAT -> (values, index) -> out.writeFloat(values.getFloat(index));
      case DOUBLE -> (values, index) -> out.writeDouble(values.getDouble(index));
      case DECIMAL -> {
        int scale = ((DecimalType) type).scale();
        yield (values, index) ->
            out.writeBytes(values.getDecimal(index).setScale(scale).unscaledValue().toByteArray());
      }
      case STRING, BINARY ->
          (values, index) -> {
            Bytes bytes = values.getBytes(index);
            out.writeBytes(bytes.array(), bytes.offset(), bytes.length());
          };
      case ARRAY -> array(optional(((ArrayType) type).elementType()));
      case MAP -> map(of(((MapType) type).keyType()), optional(((MapType) type).valueType()));
      case STRUCT -> struct(fields((StructType) type));
    };
  }

  private ValueEncoder array(ValueEncoder element) {
    return (values, index) -> {
      Values elements = values.getArray(index);
      out.setItemCount(elements.size());
      for (int i = 0; i < elements.size(); i++) {
        element.write(elements, i);
      }
      out.writeArrayEnd();
    };
  }

  /** A map and an array of entries have the same binary form. */
  private ValueEncoder map(ValueEncoder key, ValueEncoder value) {
    return (values, index) -> {
      Values keys = values.getMapKeys(index);
      Values items = values.getMapValues(index);
      out.setItemCount(keys.size());
      for (int i = 0; i < keys.size(); i++) {
        key.write(keys, i);
        value.write(items, i);
      }
      out.writeMapEnd();
    };
  }

  private static ValueEncoder struct(ValueEncoder[] fields) {
    return (values, index) -> {
      Values struct = values.getStruct(index);
      for (int i = 0; i < fields.length; i++) {
        fields[i].write(struct, i);
      }
    };
  }
}
