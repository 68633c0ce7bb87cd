package dev.outfall.formats.decode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.Optional;

/** What Kafka Connect's wrapper says of one value. Without a wrapper it says nothing. */
record ConnectSchema(JsonNode node) {
  static final ConnectSchema UNKNOWN = new ConnectSchema(MissingNode.getInstance());

  private static final ObjectMapper JSON = new ObjectMapper();

  static ConnectSchema parse(String text) throws IOException {
    return text.isEmpty() ? UNKNOWN : new ConnectSchema(JSON.readTree(text));
  }

  /** Returns how the value is written, such as "int64" or "bytes"; empty if that is unknown. */
  String type() {
    return node.path("type").asText("");
  }

  /** Returns what the value means, such as "io.debezium.time.Date"; empty if that is unknown. */
  String name() {
    return node.path("name").asText("");
  }

  Optional<Integer> scale() {
    return Optional.of(node.path("parameters").path("scale").asText(""))
        .filter(text -> text.matches("-?\\d{1,9}"))
        .map(Integer::valueOf);
  }

  ConnectSchema field(String name) {
    String folded = Names.fold(name);
    for (JsonNode field : node.path("fields")) {
      if (Names.fold(field.path("field").asText("")).equals(folded)) {
        return new ConnectSchema(field);
      }
    }
    return UNKNOWN;
  }

  ConnectSchema elements() {
    return new ConnectSchema(node.path("items"));
  }

  ConnectSchema mapValues() {
    return new ConnectSchema(node.path("values"));
  }
}
