package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import dev.outfall.formats.decode.DebeziumSettings.Decimals;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's decimals, whose digits are bytes in Base64, into plain text. */
final class DebeziumDecimals {
  static final String FIXED_SCALE = "org.apache.kafka.connect.data.Decimal";
  static final String VARIABLE_SCALE = "io.debezium.data.VariableScaleDecimal";

  private static final String WITH_SCHEMA =
      "set the connector's value.converter.schemas.enable to true";

  private DebeziumDecimals() {}

  /** Reads a string that a schema says is a decimal. */
  static String ofSchema(String text, Optional<Integer> scale) throws BadValueException {
    if (scale.isEmpty()) {
      throw BadValueException.of(text, "is a decimal whose schema has no scale", null);
    }
    return unscaled(text, scale.get());
  }

  /** Reads the object, with a scale and a value, at whose start a parser stands. */
  static String ofVariableScale(JsonParser json) throws IOException, BadValueException {
    Map<String, String> members = new HashMap<>();
    int count = 0;
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      json.nextToken();
      members.put(key, JsonDecoders.anyAsText(json));
      count++;
    }
    String scale = members.getOrDefault("scale", "");
    String value = members.get("value");
    if (count != 2 || !scale.matches("-?\\d{1,9}") || value == null || value.equals("null")) {
      throw new BadValueException("an object is a number only with a 'scale' and a 'value'", null);
    }
    return unscaled(value, Integer.parseInt(scale));
  }

  /** Reads a string that no schema explains, for a column of numbers. "1234" is Base64 too. */
  static String ofString(String text, DataType type, @Nullable Decimals handling)
      throws BadValueException {
    boolean isFloating = type.equals(DataTypes.DoubleType) || type.equals(DataTypes.FloatType);
    if (handling == Decimals.PRECISE && !isFloating) {
      return unscaled(text, type instanceof DecimalType decimal ? decimal.scale() : 0);
    } else if (bytes(text) == null
        || (handling != null && handling != Decimals.PRECISE)
        || text.equals("Infinity")) {
      return text;
    }
    boolean alsoDigits = NumberText.digits(text, '.') >= 0;
    throw BadValueException.of(
        text,
        alsoDigits
            ? "may be digits, or a decimal in Base64"
            : "may be a decimal in Base64, whose scale the event does not give",
        (alsoDigits ? "set decimal_handling = 'string' for digits; or " : "")
            + "declare a DECIMAL with the database's scale and set decimal_handling = 'precise';"
            + " or "
            + WITH_SCHEMA);
  }

  private static String unscaled(String text, int scale) throws BadValueException {
    if (text.length() > Limits.NUMBER_CHARS || Math.abs(scale) > Limits.NUMBER_CHARS) {
      throw BadValueException.of(text, "is a decimal with too many digits", null);
    }
    byte[] bytes = bytes(text);
    if (bytes == null) {
      throw BadValueException.of(
          text,
          "is not a decimal in Base64",
          "set decimal_handling to the connector's decimal.handling.mode");
    }
    return new BigDecimal(new BigInteger(bytes), scale).toPlainString();
  }

  /** Returns the bytes of padded Base64, or null for any other text. */
  private static byte @Nullable [] bytes(String text) {
    try {
      return text.isEmpty() || text.length() % 4 != 0 ? null : Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }
}
