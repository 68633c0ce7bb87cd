package dev.outfall.connector.kafka.eventhubs;

import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Options;
import dev.outfall.connector.kafka.client.Cluster;
import dev.outfall.connector.kafka.client.KafkaOptions;
import dev.outfall.connector.kafka.client.Service;
import dev.outfall.connector.kafka.eventhubs.EventHubsOptions.Tier;
import java.util.Map;
import java.util.Optional;

/** An event hub, as a topic of its namespace's Kafka endpoint. */
record EventHub(Cluster cluster, String name) {
  /** Past 1,046,528 bytes the service closes the connection instead of refusing the request. */
  private static final int MAX_REQUEST_BYTES = 1_000_000;

  /** Azure drops a connection that has been idle for four minutes, and tells nobody. */
  private static final String IDLE_MILLIS = "180000";

  /** Reads the options, and reports what is wrong with them. */
  static EventHub of(Context context) {
    Options options = context.options();
    String secret = options.get(EventHubsOptions.CONNECTION_STRING).strip();
    Optional<String> problem = ConnectionString.problem(secret);
    problem.ifPresent(
        text ->
            context.refuse(
                EventHubsOptions.CONNECTION_STRING,
                "the connection string " + text,
                "copy the primary connection string of a shared access policy"));
    ConnectionString address =
        problem.isEmpty()
            ? ConnectionString.parse(secret)
            : new ConnectionString(
                "invalid", options.find(EventHubsOptions.TOPIC).or(() -> Optional.of("invalid")));
    Tier tier = options.get(EventHubsOptions.TIER);
    boolean isUpperTier = tier == Tier.PREMIUM || tier == Tier.DEDICATED;
    if (tier == Tier.BASIC) {
      context.refuse(
          EventHubsOptions.TIER,
          "the Basic tier of Event Hubs has no Kafka endpoint",
          "move the namespace to the Standard tier or above");
    }
    Cluster cluster =
        Cluster.of(
            context,
            new Service("Event Hubs", isUpperTier, false, false, MAX_REQUEST_BYTES),
            options.find(EventHubsOptions.BROKERS).orElse(address.host() + ":9093"),
            presets(secret));
    String compression = cluster.setting("compression.type").orElse("none");
    if (!compression.equals("none") && !(isUpperTier && compression.equals("gzip"))) {
      context.refuse(
          KafkaOptions.CLIENT,
          "Event Hubs takes only gzip compression, and only in the Premium and Dedicated tiers",
          "leave out 'kafka.compression.type'");
    }
    return new EventHub(cluster, name(context, address));
  }

  private static Map<String, String> presets(String connectionString) {
    return Map.of(
        "security.protocol",
        "SASL_SSL",
        "sasl.mechanism",
        "PLAIN",
        "sasl.username",
        "$ConnectionString",
        "sasl.password",
        connectionString,
        "request.timeout.ms",
        "60000",
        "metadata.max.age.ms",
        IDLE_MILLIS,
        "metadata.max.idle.ms",
        IDLE_MILLIS,
        "connections.max.idle.ms",
        IDLE_MILLIS);
  }

  private static String name(Context context, ConnectionString address) {
    Optional<String> name = context.options().find(EventHubsOptions.TOPIC).or(address::eventHub);
    if (name.isEmpty()) {
      context.refuse(
          EventHubsOptions.TOPIC,
          "the connection string names no event hub",
          "set 'topic' to the event hub's name");
    } else if (!address.eventHub().orElse(name.get()).equalsIgnoreCase(name.get())) {
      context.refuse(
          EventHubsOptions.TOPIC,
          "the connection string is good only for the event hub '%s'"
              .formatted(address.eventHub().orElseThrow()),
          "leave out 'topic', or use the namespace's connection string");
    }
    return name.orElse("invalid");
  }
}
