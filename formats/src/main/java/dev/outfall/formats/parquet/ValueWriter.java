package dev.outfall.formats.parquet;

import static dev.outfall.formats.parquet.ParquetSchema.INT32_DIGITS;
import static dev.outfall.formats.parquet.ParquetSchema.INT64_DIGITS;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.Selection;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Hands the values of one type to Parquet, in the shape that {@link ParquetSchema} gives it. */
@FunctionalInterface
interface ValueWriter {
  void write(RecordConsumer out, Values values, int index);

  /** Writes a value as a field of the current group. A null is a field that is left out. */
  default void writeField(RecordConsumer out, String name, int place, Values values, int index) {
    if (!values.isNull(index)) {
      out.startField(name, place);
      write(out, values, index);
      out.endField(name, place);
    }
  }

  static ValueWriter of(DataType given, DataType stored) {
    return switch (Kind.of(stored)) {
      case BOOLEAN -> (out, values, i) -> out.addBoolean(values.getBoolean(i));
      case BYTE, SHORT, INT, DATE, YEAR_MONTH_INTERVAL ->
          (out, values, i) -> out.addInteger((int) values.getLong(i));
      case LONG, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL ->
          (out, values, i) -> out.addLong(values.getLong(i));
      case FLOAT -> (out, values, i) -> out.addFloat(values.getFloat(i));
      case DOUBLE -> (out, values, i) -> out.addDouble(values.getDouble(i));
      case DECIMAL -> decimal((DecimalType) given, (DecimalType) stored);
      case STRING, BINARY ->
          (out, values, i) -> {
            Bytes bytes = values.getBytes(i);
            out.addBinary(
                Binary.fromReusedByteArray(bytes.array(), bytes.offset(), bytes.length()));
          };
      case ARRAY -> list(of(((ArrayType) given).elementType(), ((ArrayType) stored).elementType()));
      case MAP ->
          map(
              of(((MapType) given).keyType(), ((MapType) stored).keyType()),
              of(((MapType) given).valueType(), ((MapType) stored).valueType()));
      case STRUCT -> {
        Fields fields = new Fields(Selection.all((StructType) given), (StructType) stored);
        yield (out, values, i) -> {
          out.startGroup();
          fields.write(out, values.getStruct(i));
          out.endGroup();
        };
      }
    };
  }

  private static ValueWriter decimal(DecimalType given, DecimalType stored) {
    int scale = stored.scale();
    if (stored.precision() <= INT64_DIGITS) {
      long factor = BigInteger.TEN.pow(scale - given.scale()).longValueExact();
      return stored.precision() <= INT32_DIGITS
          ? (out, values, i) -> out.addInteger((int) (values.getLong(i) * factor))
          : (out, values, i) -> out.addLong(values.getLong(i) * factor);
    }
    byte[] fixed = new byte[ParquetSchema.bytesFor(stored.precision())];
    return (out, values, i) -> {
      byte[] unscaled = values.getDecimal(i).setScale(scale).unscaledValue().toByteArray();
      int padding = fixed.length - unscaled.length;
      Arrays.fill(fixed, 0, padding, (byte) (unscaled[0] < 0 ? -1 : 0));
      System.arraycopy(unscaled, 0, fixed, padding, unscaled.length);
      out.addBinary(Binary.fromReusedByteArray(fixed));
    };
  }

  private static ValueWriter list(ValueWriter element) {
    return (out, values, index) -> {
      Values elements = values.getArray(index);
      out.startGroup();
      if (elements.size() > 0) {
        out.startField("list", 0);
        for (int i = 0; i < elements.size(); i++) {
          out.startGroup();
          element.writeField(out, "element", 0, elements, i);
          out.endGroup();
        }
        out.endField("list", 0);
      }
      out.endGroup();
    };
  }

  private static ValueWriter map(ValueWriter key, ValueWriter value) {
    return (out, values, index) -> {
      Values keys = values.getMapKeys(index);
      Values items = values.getMapValues(index);
      out.startGroup();
      if (keys.size() > 0) {
        out.startField("key_value", 0);
        for (int i = 0; i < keys.size(); i++) {
          out.startGroup();
          key.writeField(out, "key", 0, keys, i);
          value.writeField(out, "value", 1, items, i);
          out.endGroup();
        }
        out.endField("key_value", 0);
      }
      out.endGroup();
    };
  }

  /** Writes a row's columns or a struct's fields. */
  final class Fields {
    private final int[] indexes;
    private final String[] names;
    private final ValueWriter[] writers;

    Fields(Selection given, StructType stored) {
      StructField[] fields = given.columns().fields();
      indexes = given.indexes();
      names = stored.fieldNames();
      writers = new ValueWriter[indexes.length];
      Arrays.setAll(writers, i -> of(fields[i].dataType(), stored.fields()[i].dataType()));
    }

    void write(RecordConsumer out, Values row) {
      for (int i = 0; i < indexes.length; i++) {
        writers[i].writeField(out, names[i], i, row, indexes[i]);
      }
    }
  }
}
