package dev.outfall.connector.kafka.eventhubs;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.connector.kafka.client.KafkaOptions;
import java.util.List;
import java.util.stream.Stream;

/** The options that say where an event hub is. This class loads no client library. */
final class EventHubsOptions {
  enum Tier {
    BASIC,
    STANDARD,
    PREMIUM,
    DEDICATED
  }

  static final Option<String> CONNECTION_STRING =
      Option.of(
              "connection_string",
              ValueType.TEXT,
              "A shared access policy's connection string, for the namespace or one event hub.")
          .alias("eventhubs.connectionString")
          .secret(Option.Secrecy.WHOLE)
          .required();

  static final Option<String> TOPIC =
      KafkaOptions.topic(
          KafkaOptions.TOPIC_TYPE,
          "The event hub, which must exist; the connection string's `EntityPath` unless set.");

  static final Option<Tier> TIER =
      Option.of(
              "tier",
              ValueType.oneOf(List.of(Tier.values())),
              "The namespace's pricing tier. Only `premium` and `dedicated` have transactions, and"
                  + " `basic` cannot be used.")
          .orElse("standard");

  static final Option<String> BROKERS =
      Option.of(
          "brokers",
          KafkaOptions.ADDRESSES,
          "Where to connect, as `host:port`; port 9093 of the connection string's host unless"
              + " set.");

  private EventHubsOptions() {}

  static List<Option<?>> with(List<Option<?>> others) {
    return Stream.concat(
            Stream.of(CONNECTION_STRING, TOPIC, TIER, BROKERS, KafkaOptions.CLIENT),
            others.stream())
        .toList();
  }
}
