package dev.outfall.connector.kafka.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.connector.Context;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Reads the option {@code start_at}. */
final class StartOption {
  private static final String FORMS =
      "write 'earliest', 'latest', a time such as '2024-03-31T08:00:00Z', or offsets such as"
          + " '{\"orders\":{\"0\":23,\"1\":-1}}'";

  private StartOption() {}

  /** Returns the start, or reports what is wrong with it. */
  static StartAt read(Context context, List<String> topics) {
    try {
      return parse(context.options().get(ReadOptions.START_AT).strip(), context.zone(), topics);
    } catch (RefusedException e) {
      context.refuse(ReadOptions.START_AT, e.getMessage(), e.hint().orElse(null));
      return new StartAt.Earliest();
    }
  }

  static StartAt parse(String text, ZoneId zone, List<String> topics) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "earliest", "earliest-offset" -> new StartAt.Earliest();
      case "latest", "latest-offset" -> new StartAt.Latest();
      default -> text.startsWith("{") ? offsets(text, topics) : time(text, zone);
    };
  }

  private static StartAt time(String text, ZoneId zone) {
    String full =
        text.length() == "2024-03-31".length() ? text + "T00:00" : text.replaceFirst(" ", "T");
    try {
      if (full.matches("\\d{4}-.*")) {
        return new StartAt.Time(
            ZonedDateTime.parse(full, DateTimeFormatter.ISO_DATE_TIME.withZone(zone)).toInstant());
      }
    } catch (DateTimeException e) {
      throw new RefusedException("start_at is not a time in ISO 8601", FORMS, e);
    }
    throw new RefusedException("start_at names no place to start", FORMS);
  }

  private static StartAt offsets(String text, List<String> topics) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (Map.Entry<String, JsonNode> topic : json(text).properties()) {
      if (!topics.contains(topic.getKey())) {
        throw new RefusedException(
            "start_at names the topic '" + topic.getKey() + "', which the source does not read",
            Spelling.hint(topic.getKey(), topics));
      }
      for (Map.Entry<String, JsonNode> partition : topic.getValue().properties()) {
        JsonNode offset = partition.getValue();
        if (!partition.getKey().matches("0|[1-9]\\d{0,8}")
            || !offset.isIntegralNumber()
            || !offset.canConvertToLong()
            || offset.longValue() < StartAt.EARLIEST) {
          throw new RefusedException(
              "start_at has \""
                  + partition.getKey()
                  + "\":"
                  + offset
                  + ", not a partition and its offset",
              FORMS);
        }
        offsets.put(
            new TopicPartition(topic.getKey(), Integer.parseInt(partition.getKey())),
            offset.longValue());
      }
    }
    for (String topic : topics) {
      if (offsets.keySet().stream().noneMatch(partition -> partition.topic().equals(topic))) {
        throw new RefusedException("start_at has no offsets for the topic '" + topic + "'", FORMS);
      }
    }
    return new StartAt.Offsets(offsets);
  }

  private static JsonNode json(String text) {
    try {
      return JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build()
          .readTree(text);
    } catch (JsonProcessingException e) {
      throw new RefusedException("start_at is malformed JSON, or has a key twice", FORMS, e);
    }
  }
}
