package dev.outfall.connector.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.outfall.api.row.Kind;
import dev.outfall.formats.parquet.ParquetRowWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Turns a Parquet footer into the statistics by which readers skip files. A wrong bound would hide
 * rows, and so would a gap: delta-rs skips a file that has bounds for other columns but not for the
 * one filtered on. So if one column cannot be bounded, the file gets no bounds at all.
 */
final class FileStatistics {
  private static final int TEXT_PREFIX = 32;
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  private record Leaf(List<String> path, DataType type) {}

  private final List<Leaf> leaves;

  FileStatistics(StructType physical, Map<String, String> properties) {
    long count =
        properties.containsKey("delta.dataSkippingStatsColumns")
                || properties.containsKey(TableProperties.CLUSTER_BY)
            ? -1
            : Long.parseLong(properties.getOrDefault("delta.dataSkippingNumIndexedCols", "32"));
    leaves =
        leaves(List.of(), physical)
            .filter(leaf -> !Kind.of(leaf.type()).isNested())
            .limit(count < 0 ? Long.MAX_VALUE : count)
            .toList();
  }

  private static Stream<Leaf> leaves(List<String> path, DataType type) {
    return type instanceof StructType struct
        ? Arrays.stream(struct.fields())
            .flatMap(
                field ->
                    leaves(
                        Stream.concat(path.stream(), Stream.of(field.name())).toList(),
                        field.dataType()))
        : Stream.of(new Leaf(path, type));
  }

  /** Returns the JSON for a file's {@code add} action. */
  String of(ParquetRowWriter.Written file) {
    Map<List<String>, Statistics<?>> columns = new HashMap<>();
    Set<List<String>> incomplete = new HashSet<>();
    for (BlockMetaData group : file.footer().getBlocks()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        List<String> path = List.of(chunk.getPath().toArray());
        Statistics<?> part = chunk.getStatistics();
        if (!part.isNumNullsSet()
            || (!part.hasNonNullValue() && part.getNumNulls() < chunk.getValueCount())) {
          incomplete.add(path);
        }
        columns
            .computeIfAbsent(path, unused -> Statistics.createStats(part.type()))
            .mergeStatistics(part);
      }
    }
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("numRecords", file.rows());
    ObjectNode least = json.putObject("minValues");
    ObjectNode greatest = json.putObject("maxValues");
    ObjectNode nulls = json.putObject("nullCount");
    boolean bounded = true;
    for (Leaf leaf : leaves) {
      Statistics<?> column = columns.get(leaf.path());
      if (column == null || incomplete.contains(leaf.path())) {
        return json.retain("numRecords").toString();
      }
      put(nulls, leaf, LongNode.valueOf(column.getNumNulls()));
      Kind kind = Kind.of(leaf.type());
      if (column.hasNonNullValue() && kind != Kind.BOOLEAN && kind != Kind.BINARY) {
        JsonNode min = bound(leaf.type(), column.genericGetMin(), /* upper= */ false);
        JsonNode max = bound(leaf.type(), column.genericGetMax(), /* upper= */ true);
        if (min == null || max == null) {
          bounded = false;
        } else {
          put(least, leaf, min);
          put(greatest, leaf, max);
        }
      }
    }
    return (bounded ? json : json.retain("numRecords", "nullCount")).toString();
  }

  private static void put(ObjectNode root, Leaf leaf, JsonNode value) {
    ObjectNode parent = root;
    int last = leaf.path().size() - 1;
    for (String name : leaf.path().subList(0, last)) {
      parent = parent.withObjectProperty(name);
    }
    parent.set(leaf.path().get(last), value);
  }

  private static @Nullable JsonNode bound(DataType type, Object value, boolean upper) {
    return switch (Kind.of(type)) {
      case BYTE, SHORT, INT, LONG -> LongNode.valueOf(((Number) value).longValue());
      case FLOAT, DOUBLE -> {
        // Parquet sorts NaN last, as Spark does. A FLOAT is spelled in full, to stay a bound if
        // widened.
        double number = ((Number) value).doubleValue();
        yield Double.isFinite(number) ? DoubleNode.valueOf(number) : null;
      }
      case DECIMAL -> {
        BigInteger unscaled =
            value instanceof Binary bytes
                ? new BigInteger(bytes.getBytes())
                : BigInteger.valueOf(((Number) value).longValue());
        yield JsonNodeFactory.instance.rawValueNode(
            new RawValue(new BigDecimal(unscaled, ((DecimalType) type).scale()).toPlainString()));
      }
      case STRING -> text(((Binary) value).toStringUsingUTF8(), upper);
      case DATE -> time(LocalDate.ofEpochDay((Integer) value).toString());
      case TIMESTAMP -> time(millis((Long) value, upper) + "Z");
      case TIMESTAMP_NTZ -> time(millis((Long) value, upper));
      default -> null;
    };
  }

  private static @Nullable JsonNode text(String value, boolean upper) {
    if (value.codePointCount(0, value.length()) <= TEXT_PREFIX) {
      return TextNode.valueOf(value);
    }
    int end = value.offsetByCodePoints(0, TEXT_PREFIX);
    String prefix = value.substring(0, end);
    if (!upper) {
      return TextNode.valueOf(prefix);
    }
    return value.codePointAt(end) == Character.MAX_CODE_POINT
        ? null
        : TextNode.valueOf(prefix + Character.toString(Character.MAX_CODE_POINT));
  }

  /** The log has only milliseconds: rounds outwards. */
  private static String millis(long micros, boolean upper) {
    long millis = Math.floorDiv(micros, 1000) + (upper && micros % 1000 != 0 ? 1 : 0);
    return MILLIS.format(Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
  }

  private static @Nullable JsonNode time(String text) {
    return PartitionValues.hasCommonYear(text) ? TextNode.valueOf(text) : null;
  }
}
