package dev.outfall.formats.encode;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * How the values of one type are spelled in JSON. Their text must have passed the UTF-8 check. A
 * writer belongs to one thread.
 */
@FunctionalInterface
interface JsonWriter {
  void writePresent(JsonGenerator json, Values values, int index) throws IOException;

  default void write(JsonGenerator json, Values values, int index) throws IOException {
    if (values.isNull(index)) {
      json.writeNull();
    } else {
      writePresent(json, values, index);
    }
  }

  static JsonWriter of(DataType type) {
    return switch (Kind.of(type)) {
      case BOOLEAN -> (json, values, i) -> json.writeBoolean(values.getBoolean(i));
      case BYTE, SHORT, INT, LONG -> (json, values, i) -> json.writeNumber(values.getLong(i));
      case FLOAT -> (json, values, i) -> json.writeNumber(values.getFloat(i));
      case DOUBLE -> (json, values, i) -> json.writeNumber(values.getDouble(i));
      case DECIMAL -> decimal((DecimalType) type);
      case STRING ->
          (json, values, i) -> {
            Bytes text = values.getBytes(i);
            json.writeUTF8String(text.array(), text.offset(), text.length());
          };
      case TIMESTAMP, TIMESTAMP_NTZ -> {
        boolean zoned = Kind.of(type) == Kind.TIMESTAMP;
        byte[] text = new byte[IsoTime.LONGEST];
        yield (json, values, i) ->
            json.writeRawUTF8String(text, 0, IsoTime.write(values.getLong(i), zoned, text));
      }
      case BINARY, DATE, YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> {
        ScalarText text = ScalarText.of(type);
        yield (json, values, i) -> json.writeString(text.spell(values, i));
      }
      case ARRAY -> array(of(((ArrayType) type).elementType()));
      case MAP -> map((MapType) type);
      case STRUCT -> {
        Fields fields = new Fields(Selection.all((StructType) type));
        yield (json, values, i) -> fields.write(json, values.getStruct(i));
      }
    };
  }

  /** Spells a decimal as {@link ScalarText} does, and one that fits a long with no objects. */
  private static JsonWriter decimal(DecimalType type) {
    if (type.precision() > 18) {
      ScalarText text = ScalarText.of(type);
      return (json, values, i) -> json.writeNumber(text.spell(values, i));
    }
    int scale = type.scale();
    char[] text = new char["-0.".length() + String.valueOf(Long.MAX_VALUE).length()];
    return (json, values, i) -> {
      long unscaled = values.getLong(i);
      int start = text.length;
      long rest = Math.abs(unscaled);
      for (int place = 0; rest != 0 || place <= scale; place++, rest /= 10) {
        if (place == scale && scale > 0) {
          text[--start] = '.';
        }
        text[--start] = (char) ('0' + rest % 10);
      }
      if (unscaled < 0) {
        text[--start] = '-';
      }
      json.writeNumber(text, start, text.length - start);
    };
  }

  private static JsonWriter array(JsonWriter element) {
    return (json, values, index) -> {
      Values elements = values.getArray(index);
      json.writeStartArray();
      for (int i = 0; i < elements.size(); i++) {
        element.write(json, elements, i);
      }
      json.writeEndArray();
    };
  }

  private static JsonWriter map(MapType type) {
    JsonWriter value = of(type.valueType());
    if (Kind.of(type.keyType()) == Kind.STRING) {
      return (json, values, index) -> {
        Values keys = values.getMapKeys(index);
        Values items = values.getMapValues(index);
        json.writeStartObject();
        for (int i = 0; i < keys.size(); i++) {
          json.writeFieldName(keys.getString(i));
          value.write(json, items, i);
        }
        json.writeEndObject();
      };
    }
    JsonWriter key = of(type.keyType());
    return (json, values, index) -> {
      Values keys = values.getMapKeys(index);
      Values items = values.getMapValues(index);
      json.writeStartArray();
      for (int i = 0; i < keys.size(); i++) {
        json.writeStartObject();
        json.writeFieldName("key");
        key.write(json, keys, i);
        json.writeFieldName("value");
        value.write(json, items, i);
        json.writeEndObject();
      }
      json.writeEndArray();
    };
  }

  /** Writes a row's columns or a struct's fields as an object. */
  final class Fields {
    private final int[] indexes;
    private final SerializedString[] names;
    private final JsonWriter[] writers;

    Fields(Selection selection) {
      StructField[] fields = selection.columns().fields();
      indexes = selection.indexes();
      names =
          Arrays.stream(fields)
              .map(field -> new SerializedString(field.name()))
              .toArray(SerializedString[]::new);
      writers = Arrays.stream(fields).map(field -> of(field.dataType())).toArray(JsonWriter[]::new);
    }

    void write(JsonGenerator json, Values row) throws IOException {
      json.writeStartObject();
      for (int i = 0; i < indexes.length; i++) {
        json.writeFieldName(names[i]);
        writers[i].write(json, row, indexes[i]);
      }
      json.writeEndObject();
    }
  }
}
