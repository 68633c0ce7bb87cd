package dev.outfall.connector.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A receipt as a record, bound to one topic and to one life of that topic. */
final class Marker {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private Marker() {}

  /** Returns what the keys of a flow's markers start with. The lane's number follows. */
  static String keyPrefix(FlowId flow, @Nullable String topic) {
    return flow.key() + "/" + Objects.requireNonNullElse(topic, "*") + "/";
  }

  static byte[] value(Receipt receipt, String topicId) {
    return JSON.createObjectNode()
        .put("format", FORMAT)
        .put("topic_id", topicId)
        .put("generation", receipt.generation())
        .put("batch", receipt.batch())
        .put("shard", receipt.shard())
        .put("manifest", receipt.manifest())
        .toString()
        .getBytes(UTF_8);
  }

  /** Returns a marker's receipt, unless it is a tombstone or is for a former topic of that name. */
  static Optional<Receipt> receipt(ConsumerRecord<byte[], byte[]> marker, String topicId) {
    if (marker.value() == null) {
      return Optional.empty();
    }
    try {
      JsonNode fields = JSON.readTree(marker.value());
      if (number(fields, "format") != FORMAT) {
        throw new IOException("Cannot read another format");
      }
      String id = fields.path("topic_id").asText();
      // A cluster that is upgraded gives ids to the topics that it has.
      return id.isEmpty() || topicId.isEmpty() || id.equals(topicId)
          ? Optional.of(
              new Receipt(
                  number(fields, "generation"),
                  number(fields, "batch"),
                  (int) number(fields, "shard"),
                  number(fields, "manifest")))
          : Optional.empty();
    } catch (IOException e) {
      throw new RefusedException(
          "cannot read the receipt at offset %d of topic '%s'"
              .formatted(marker.offset(), marker.topic()),
          "if a newer Outfall wrote it, use that version",
          e);
    }
  }

  private static long number(JsonNode fields, String name) throws IOException {
    if (!fields.path(name).isIntegralNumber()) {
      throw new IOException("Cannot find the number: " + name);
    }
    return fields.path(name).longValue();
  }
}
