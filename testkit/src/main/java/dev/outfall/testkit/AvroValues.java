package dev.outfall.testkit;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads records with Avro's own library, into the values that a {@link SinkFixture} gives. */
public final class AvroValues {
  /** The sample columns of {@code SinkSuite} whose names Avro does not allow. */
  public static final Set<String> REFUSED_COLUMNS =
      Set.of(
          "unit price", "a.b", "größe", "Cost Total $", "say \"hi\"", "it's", "back`tick", "a,b;c");

  private AvroValues() {}

  /** Returns a reader that knows the logical types. With no schema, it takes a file's. */
  public static GenericDatumReader<GenericRecord> reader(@Nullable Schema writer) {
    GenericData data = new GenericData();
    data.addLogicalTypeConversion(new Conversions.DecimalConversion());
    data.addLogicalTypeConversion(new TimeConversions.DateConversion());
    data.addLogicalTypeConversion(new TimeConversions.TimestampMicrosConversion());
    data.addLogicalTypeConversion(new TimeConversions.LocalTimestampMicrosConversion());
    return new GenericDatumReader<>(writer, writer, data);
  }

  /** Returns a record's fields by name. */
  public static Map<String, @Nullable Object> row(GenericRecord record) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (Schema.Field field : record.getSchema().getFields()) {
      Object value = plain(record.get(field.pos()));
      boolean isInterval =
          value != null
              && field.schema().isUnion()
              && field.schema().getTypes().get(1).getProp("spark.sql.catalyst.type") != null;
      if (isInterval && value instanceof Integer months) {
        value = Period.ofMonths(months);
      } else if (isInterval && value instanceof Long micros) {
        value = Duration.of(micros, ChronoUnit.MICROS);
      }
      row.put(field.name(), value);
    }
    return row;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof GenericRecord record) {
      return row(record);
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(AvroValues::plain).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> entries = new HashMap<>();
      map.forEach((key, entry) -> entries.put(key.toString(), plain(entry)));
      return entries;
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return value instanceof CharSequence ? value.toString() : value;
  }
}
