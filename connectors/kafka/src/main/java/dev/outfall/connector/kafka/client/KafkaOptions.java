package dev.outfall.connector.kafka.client;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import java.util.Arrays;
import java.util.regex.Pattern;

/** The options that Kafka's source and sink share. This class loads no client library. */
public final class KafkaOptions {
  private static final String ADDRESS = "\\s*(\\w+://)?(\\[[\\w:.%]+]|[\\w.-]+):\\d{1,5}\\s*";
  private static final Pattern TOPIC_NAME = Pattern.compile("(?!\\.\\.?$)[a-zA-Z0-9._-]{1,249}");

  /** What a topic may be called, in words. */
  public static final String TOPIC_RULE = "up to 249 of the characters a-z, A-Z, 0-9, ., _ and -";

  public static final ValueType<String> TOPIC_TYPE =
      ValueType.TEXT.where("a topic's name: " + TOPIC_RULE, KafkaOptions::isTopicName);

  public static final ValueType<String> ADDRESSES =
      ValueType.TEXT.where(
          "host:port, or several with commas between",
          text -> Arrays.stream(text.split(",", -1)).allMatch(part -> part.matches(ADDRESS)));

  public static final Option<String> BROKERS =
      Option.of("brokers", ADDRESSES, "The addresses of one or more brokers, as `host:port`.")
          .alias(
              "kafka.brokers",
              "kafka.bootstrap.servers",
              "properties.bootstrap.server",
              "properties.bootstrap.servers")
          .secret(Option.Secrecy.CREDENTIALS_INSIDE)
          .required();

  /** One topic, not required. {@link #topic} declares the option in other ways. */
  public static final Option<String> TOPIC = topic(TOPIC_TYPE, "The topic.");

  public static final Option<String> CLIENT =
      Option.of(
              "kafka.*",
              ValueType.ANY_TEXT,
              "A setting of Kafka's Java client, such as `kafka.security.protocol`. Also"
                  + " `kafka.sasl.username` and `kafka.sasl.password`, for PLAIN and SCRAM.")
          .alias("properties.*");

  private KafkaOptions() {}

  /** Declares the option {@code topic} with its aliases. */
  public static <T> Option<T> topic(ValueType<T> type, String description) {
    return Option.of("topic", type, description).alias("kafka.topic", "subscribe");
  }

  public static boolean isTopicName(String text) {
    return TOPIC_NAME.matcher(text).matches();
  }
}
