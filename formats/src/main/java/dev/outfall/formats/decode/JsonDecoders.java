package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Makes the decoder of each type, once for each column. */
record JsonDecoders(Columns.Basis basis, Notation notation, NotationWatch watch) {
  /** Returns the decoder of a text that holds one JSON value. */
  TextDecoder ofText(DataType type) {
    JsonDecoder decoder = of(type, true, "");
    return (text, row, index) -> {
      try (JsonParser json = Json.FACTORY.createParser(text)) {
        if (json.nextToken() != null) {
          decoder.decode(json, row, index);
          if (json.nextToken() == null) {
            return;
          }
        }
        throw BadValueException.of(text, "is not one JSON value", null);
      } catch (JsonProcessingException e) {
        throw BadValueException.of(text, "is no " + Kind.of(type) + ": " + Json.describe(e), null);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  JsonDecoder of(DataType type, boolean nullable, String path) {
    JsonDecoder present = present(type, path);
    return (json, row, index) -> {
      if (json.currentToken() != JsonToken.VALUE_NULL) {
        present.decode(json, row, index);
      } else if (nullable) {
        row.setNull(index);
      } else {
        throw BadValueException.missing();
      }
    };
  }

  private JsonDecoder present(DataType type, String path) {
    return switch (Kind.of(type)) {
      case STRING -> (json, row, index) -> row.setString(index, wellFormed(anyAsText(json)));
      case BOOLEAN ->
          (json, row, index) -> {
            require(json.currentToken().isBoolean(), json, type);
            row.setBoolean(index, json.getBooleanValue());
          };
      case STRUCT -> struct((StructType) type, path);
      case ARRAY -> array((ArrayType) type, path);
      case MAP -> map((MapType) type, path);
      default -> scalar(type, path);
    };
  }

  /** A number may come as a string, since many writers keep long ones from JavaScript that way. */
  private JsonDecoder scalar(DataType type, String path) {
    TextDecoder number = TextDecoder.of(type, withPoint());
    TextDecoder string = watch.watch(path, type, '.', basis.decoder(type, withPoint()));
    boolean takesNumbers = Kind.of(type) != Kind.BINARY;
    return (json, row, index) -> {
      boolean isString = json.currentToken() == JsonToken.VALUE_STRING;
      require(isString || (takesNumbers && json.currentToken().isNumeric()), json, type);
      (isString ? string : number).decode(json.getText(), row, index);
    };
  }

  private Notation withPoint() {
    return new Notation(
        notation.zone(),
        notation.dateFormat(),
        notation.timestampFormat(),
        notation.timestampNtzFormat(),
        null);
  }

  private JsonDecoder struct(StructType type, String path) {
    return struct(type, new JsonStruct(type, this, path + ".", index -> false));
  }

  static JsonDecoder struct(StructType type, JsonStruct fields) {
    return (json, row, index) -> {
      require(json.currentToken() == JsonToken.START_OBJECT, json, type);
      fields.fill(json, row.setStruct(index));
    };
  }

  private JsonDecoder array(ArrayType type, String path) {
    return array(type, of(type.elementType(), type.containsNull(), path));
  }

  static JsonDecoder array(ArrayType type, JsonDecoder element) {
    return (json, row, index) -> {
      require(json.currentToken() == JsonToken.START_ARRAY, json, type);
      RowBuilder elements = row.setArray(index);
      for (int i = 0; json.nextToken() != JsonToken.END_ARRAY; i++) {
        element.decode(json, elements, i);
      }
    };
  }

  private JsonDecoder map(MapType type, String path) {
    return new JsonMap(
        type,
        TextDecoder.of(type.keyType(), withPoint()),
        of(type.keyType(), false, path),
        of(type.valueType(), type.valueContainsNull(), path));
  }

  static void require(boolean fits, JsonParser json, DataType type)
      throws IOException, BadValueException {
    if (!fits) {
      Kind kind = Kind.of(type);
      throw BadValueException.of(
          json.currentToken() == JsonToken.VALUE_STRING
              ? '"' + json.getText() + '"'
              : anyAsText(json),
          "is not a valid " + (kind.isNested() ? kind : type.sql()),
          null);
    }
  }

  /** Returns a string's text, and any other value's JSON with its numbers as they were written. */
  static String anyAsText(JsonParser json) throws IOException {
    if (json.currentToken().isScalarValue()) {
      return json.getText();
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator out = Json.FACTORY.createGenerator(text)) {
      do {
        if (json.currentToken().isNumeric()) {
          out.writeNumber(json.getText());
        } else {
          out.copyCurrentEvent(json);
        }
      } while (!out.getOutputContext().inRoot() && json.nextToken() != null);
    }
    return text.toString();
  }

  /** An escape can give half of a surrogate pair, which UTF-8 would turn into a question mark. */
  static String wellFormed(String text) throws BadValueException {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        throw new BadValueException(
            "the text has half of a surrogate pair", "mend the \\u escape in the record", null);
      }
    }
    return text;
  }
}
