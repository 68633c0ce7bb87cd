package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.row.Kind;
import dev.outfall.formats.decode.DebeziumSettings.Binaries;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Makes the decoders of one column's values, from its declared type and the event's schema. */
record DebeziumValues(JsonDecoders plain, DebeziumSettings settings) {
  private static final Pattern HEX = Pattern.compile("(?:[0-9a-f]{2})++");

  /** Gives the text of the value at which a parser stands. */
  @FunctionalInterface
  private interface Spelled {
    String of(JsonParser json) throws IOException, BadValueException;
  }

  JsonDecoder of(DataType type, boolean nullable, ConnectSchema schema) {
    JsonDecoder standard = plain.of(type, nullable, "");
    return when(token -> token != JsonToken.VALUE_NULL, present(type, schema, standard), standard);
  }

  private JsonDecoder present(DataType type, ConnectSchema schema, JsonDecoder standard) {
    Kind kind = Kind.of(type);
    return switch (kind) {
      case BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, DECIMAL -> number(type, schema, standard);
      case DATE, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL -> time(type, schema, standard);
      case STRING -> string(schema, standard);
      case BINARY -> schema.type().equals("bytes") ? standard : binary(standard);
      // MySQL's BOOLEAN is a small number.
      case BOOLEAN -> when(JsonToken::isNumeric, through(type, JsonParser::getText), standard);
      case YEAR_MONTH_INTERVAL -> standard;
      // A JSON or hstore column comes as a string that holds its JSON.
      case ARRAY, MAP, STRUCT ->
          when(
              JsonToken.VALUE_STRING::equals,
              through(type, JsonParser::getText),
              nested(type, schema));
    };
  }

  private JsonDecoder number(DataType type, ConnectSchema schema, JsonDecoder standard) {
    Spelled string;
    if (schema.name().equals(DebeziumDecimals.FIXED_SCALE)) {
      string = fixedScale(schema);
    } else if (schema.type().equals("bytes")) {
      string =
          json -> {
            throw BadValueException.of(
                json.getText(), "is bytes, and no number", "declare the column as BINARY");
          };
    } else if (schema.type().isEmpty()) {
      string = json -> DebeziumDecimals.ofString(json.getText(), type, settings.decimals());
    } else {
      string = JsonParser::getText;
    }
    return when(
        JsonToken.VALUE_STRING::equals, through(type, string), variableScale(type, standard));
  }

  private JsonDecoder time(DataType type, ConnectSchema schema, JsonDecoder standard) {
    Kind kind = Kind.of(type);
    DebeziumTimes.Count count =
        DebeziumTimes.named(schema.name(), kind)
            .orElseGet(() -> DebeziumTimes.unnamed(kind, settings.timeUnit()));
    // With time.precision.mode = isostring, even a time that has no zone ends in Z.
    boolean hasNoZone =
        schema.name().startsWith("io.debezium.time.Iso")
            || (kind == Kind.DATE && plain.notation().dateFormat() == null);
    JsonDecoder zoneless = through(type, json -> json.getText().replaceFirst("Z$", ""));
    return counted(
        type,
        count,
        hasNoZone ? when(JsonToken.VALUE_STRING::equals, zoneless, standard) : standard);
  }

  /** A STRING shows what a value means, if the schema says so. */
  private JsonDecoder string(ConnectSchema schema, JsonDecoder standard) {
    DataType type = DataTypes.StringType;
    return switch (schema.name()) {
      case DebeziumDecimals.FIXED_SCALE ->
          when(JsonToken.VALUE_STRING::equals, through(type, fixedScale(schema)), standard);
      case DebeziumDecimals.VARIABLE_SCALE -> variableScale(type, standard);
      default ->
          DebeziumTimes.named(schema.name(), Kind.STRING)
              .map(count -> counted(type, count, standard))
              .orElse(standard);
    };
  }

  private JsonDecoder binary(JsonDecoder standard) {
    Binaries handling = settings.binaries();
    JsonDecoder text =
        (json, row, index) -> {
          String written = json.getText();
          try {
            if (handling == Binaries.HEX) {
              row.setBytes(index, HexFormat.of().parseHex(written));
            } else if (handling == Binaries.BASE64_URL_SAFE) {
              row.setBytes(index, Base64.getUrlDecoder().decode(written));
            } else if (handling == null && HEX.matcher(written).matches()) {
              throw badBytes(written, "may be hex or Base64");
            } else {
              row.setBytes(index, Base64.getDecoder().decode(written));
            }
          } catch (IllegalArgumentException e) {
            throw badBytes(written, handling == Binaries.HEX ? "is not hex" : "is not Base64");
          }
        };
    return when(JsonToken.VALUE_STRING::equals, text, standard);
  }

  private static BadValueException badBytes(String text, String fault) {
    return BadValueException.of(
        text, fault, "set binary_handling to the connector's binary.handling.mode");
  }

  private JsonDecoder nested(DataType type, ConnectSchema schema) {
    if (type instanceof ArrayType array) {
      return JsonDecoders.array(
          array, of(array.elementType(), array.containsNull(), schema.elements()));
    } else if (type instanceof MapType map) {
      return new JsonMap(
          map,
          TextDecoder.of(map.keyType(), plain.notation()),
          plain.of(map.keyType(), false, ""),
          of(map.valueType(), map.valueContainsNull(), schema.mapValues()));
    }
    StructType struct = (StructType) type;
    return JsonDecoders.struct(
        struct,
        new JsonStruct(
            Selection.all(struct),
            field -> of(field.dataType(), field.nullable(), schema.field(field.name())),
            plain.basis(),
            index -> false));
  }

  private static Spelled fixedScale(ConnectSchema schema) {
    Optional<Integer> scale = schema.scale();
    return json -> DebeziumDecimals.ofSchema(json.getText(), scale);
  }

  private JsonDecoder variableScale(DataType type, JsonDecoder otherwise) {
    return when(
        JsonToken.START_OBJECT::equals,
        through(type, DebeziumDecimals::ofVariableScale),
        otherwise);
  }

  private JsonDecoder counted(DataType type, DebeziumTimes.Count count, JsonDecoder otherwise) {
    Spelled text =
        json -> {
          if (json.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
            throw BadValueException.of(json.getText(), "is out of range for a time", null);
          }
          return count.toText(json.getLongValue());
        };
    return when(JsonToken.VALUE_NUMBER_INT::equals, through(type, text), otherwise);
  }

  /** Goes by way of text, whose decoders check that the column keeps the value exactly. */
  private JsonDecoder through(DataType type, Spelled text) {
    TextDecoder decoder = TextDecoder.of(type, Notation.standard(plain.notation().zone()));
    return (json, row, index) -> decoder.decode(text.of(json), row, index);
  }

  private static JsonDecoder when(
      Predicate<JsonToken> test, JsonDecoder then, JsonDecoder otherwise) {
    return (json, row, index) ->
        (test.test(json.currentToken()) ? then : otherwise).decode(json, row, index);
  }
}
