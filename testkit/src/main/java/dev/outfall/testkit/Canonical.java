package dev.outfall.testkit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.row.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Brings a value to one form, whether Spark computed it or a destination's own client read it. */
final class Canonical {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private Canonical() {}

  static @Nullable Object of(DataType type, @Nullable Object given) {
    Object value = given instanceof JsonNode tree ? JSON.convertValue(tree, Object.class) : given;
    if (value == null) {
      return null;
    }
    String text = value.toString();
    return switch (Kind.of(type)) {
      case BOOLEAN ->
          requireNonNull(
              Map.of("true", true, "1", true, "false", false, "0", false).get(text), text);
      case BYTE, SHORT, INT, LONG, DECIMAL ->
          new BigDecimal(text).stripTrailingZeros().toPlainString();
      case FLOAT -> Float.parseFloat(text);
      case DOUBLE -> Double.parseDouble(text);
      case STRING -> (String) value;
      case BINARY ->
          HexFormat.of()
              .formatHex(value instanceof byte[] bytes ? bytes : Base64.getDecoder().decode(text));
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> OffsetDateTime.parse(text).toInstant();
      case TIMESTAMP_NTZ -> LocalDateTime.parse(text);
      case YEAR_MONTH_INTERVAL -> Period.parse(text).toTotalMonths();
      case DAY_TIME_INTERVAL -> Duration.parse(text);
      case ARRAY ->
          ((List<?>) nested(value))
              .stream().map(element -> of(((ArrayType) type).elementType(), element)).toList();
      case MAP -> map((MapType) type, nested(value));
      case STRUCT -> struct((StructType) type, nested(value));
    };
  }

  static Map<String, @Nullable Object> struct(StructType type, Object value) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (StructField field : type.fields()) {
      Object given =
          value instanceof Row row
              ? row.get(row.fieldIndex(field.name()))
              : ((Map<?, ?>) value).get(field.name());
      fields.put(field.name(), of(field.dataType(), given));
    }
    return fields;
  }

  private static Map<Object, @Nullable Object> map(MapType type, Object value) {
    Map<Object, @Nullable Object> entries = new HashMap<>();
    BiConsumer<@Nullable Object, @Nullable Object> add =
        (key, entry) ->
            entries.put(requireNonNull(of(type.keyType(), key)), of(type.valueType(), entry));
    if (value instanceof Map<?, ?> map) {
      map.forEach(add);
    } else {
      ((List<?>) value)
          .forEach(
              pair -> add.accept(((Map<?, ?>) pair).get("key"), ((Map<?, ?>) pair).get("value")));
    }
    return entries;
  }

  private static Object nested(Object value) {
    if (value instanceof scala.collection.Map<?, ?> map) {
      return CollectionConverters.asJava(map);
    } else if (value instanceof scala.collection.Seq<?> elements) {
      return CollectionConverters.asJava(elements);
    }
    try {
      return value instanceof String json ? JSON.readValue(json, Object.class) : value;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
