package dev.outfall.connector.kafka.eventhubs;

import dev.outfall.connector.kafka.client.KafkaOptions;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parts of a connection string that say where it leads. The secret is not among them.
 *
 * @param eventHub the {@code EntityPath} of a string that is good for one event hub only
 */
record ConnectionString(String host, Optional<String> eventHub) {
  private static final Pattern ENDPOINT = Pattern.compile("(?i)sb://([\\w.-]+)(:\\d+)?/?");

  /** Returns what keeps a text from being a usable connection string, quoting none of it. */
  static Optional<String> problem(String text) {
    Map<String, String> parts = parts(text);
    if (!ENDPOINT.matcher(parts.getOrDefault("endpoint", "")).matches()) {
      return Optional.of("has no Endpoint=sb://NAMESPACE.servicebus.windows.net/");
    } else if (parts.containsKey("sharedaccesssignature")) {
      return Optional.of("holds a generated token, which the Kafka endpoint does not take");
    } else if (Stream.of("sharedaccesskeyname", "sharedaccesskey")
        .anyMatch(name -> parts.getOrDefault(name, "").isEmpty())) {
      return Optional.of("lacks its SharedAccessKeyName or SharedAccessKey");
    } else if (!KafkaOptions.isTopicName(parts.getOrDefault("entitypath", "none"))) {
      return Optional.of("has an EntityPath that is no event hub's name");
    }
    return Optional.empty();
  }

  /** Reads a text that has no {@link #problem}. */
  static ConnectionString parse(String text) {
    Map<String, String> parts = parts(text);
    String host = ENDPOINT.matcher(parts.getOrDefault("endpoint", "")).replaceFirst("$1");
    return new ConnectionString(
        host.toLowerCase(Locale.ROOT), Optional.ofNullable(parts.get("entitypath")));
  }

  private static Map<String, String> parts(String text) {
    Map<String, String> parts = new HashMap<>();
    for (String part : text.split(";", -1)) {
      String[] sides = part.split("=", 2);
      if (sides.length == 2) {
        parts.put(sides[0].strip().toLowerCase(Locale.ROOT), sides[1].strip());
      }
    }
    return parts;
  }
}
