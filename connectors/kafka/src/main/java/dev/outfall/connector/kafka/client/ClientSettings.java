package dev.outfall.connector.kafka.client;

import dev.outfall.api.Spelling;
import dev.outfall.api.connector.Context;
import dev.outfall.api.sink.SinkContext;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Checks the settings that a user passes through to Kafka's clients. */
final class ClientSettings {
  /** Settings that hold for every client, with the reason. A user may repeat them. */
  private static final Map<String, Fixed> FIXED =
      Map.of(
          "isolation.level", new Fixed("read_committed", "aborted records would be read"),
          "enable.idempotence", new Fixed("true", "records could be repeated or change order"),
          "acks", new Fixed("all", "records could be lost"),
          "enable.auto.commit", new Fixed("false", "offsets are kept in the pipeline's storage"),
          "allow.auto.create.topics", new Fixed("false", "reading must not create a topic"),
          "partitioner.ignore.keys", new Fixed("false", "a key's records would lose their order"));

  private static final String NO_GROUP =
      "no consumer group is joined, and its offsets are neither read nor committed; a source starts"
          + " at 'start_at', and 'outfall status' shows its lag";

  private static final Map<String, String> RESERVED =
      Map.of(
          "transactional.id", "each lane of a sink has an id of its own",
          "key.serializer", "the option 'format' says how records are encoded",
          "value.serializer", "the option 'format' says how records are encoded",
          "key.deserializer", "the option 'format' says how records are decoded",
          "value.deserializer", "the option 'format' says how records are decoded",
          "auto.offset.reset", "a source's option 'start_at' says where it starts",
          "group.id", NO_GROUP,
          "group.instance.id", NO_GROUP,
          "group.id.prefix", NO_GROUP,
          "bootstrap.servers", "this connector's own options say where it connects");

  /** Settings that name code which may have settings of its own. */
  private static final Pattern PLUG_IN =
      Pattern.compile(".*\\.(class|classes|providers|reporters)");

  private record Fixed(String value, String reason) {}

  private final Context context;
  private final Map<String, ConfigDef.ConfigKey> known = new HashMap<>();
  private final Map<String, String> given;

  private ClientSettings(Context context) {
    this.context = context;
    this.given = context.options().family(KafkaOptions.CLIENT);
    known.putAll(AdminClientConfig.configDef().configKeys());
    known.putAll(ConsumerConfig.configDef().configKeys());
    if (context instanceof SinkContext) {
      known.putAll(ProducerConfig.configDef().configKeys());
    }
  }

  /** Returns the presets with the user's settings over them, and reports what is wrong. */
  static Map<String, String> of(Context context, Map<String, String> presets) {
    Map<String, String> settings = new HashMap<>(presets);
    ClientSettings checker = new ClientSettings(context);
    checker.given.forEach((name, value) -> checker.accept(name, value, settings));
    Login.complete(settings, checker::refuse);
    FIXED.forEach((name, fixed) -> settings.put(name, fixed.value()));
    return settings;
  }

  private void accept(String written, String value, Map<String, String> settings) {
    String name = written.toLowerCase(Locale.ROOT);
    Fixed fixed = FIXED.get(name);
    ConfigDef.ConfigKey key = known.get(name);
    if (fixed != null) {
      boolean isAllAcks = name.equals("acks") && value.equals("-1");
      if (!value.strip().equalsIgnoreCase(fixed.value()) && !isAllAcks) {
        refuse(
            "the client setting '" + name + "' can only be '" + fixed.value() + "'",
            "leave it out: " + fixed.reason());
      }
    } else if (RESERVED.containsKey(name)) {
      refuse(
          "the client setting '" + name + "' cannot be set", "leave it out: " + RESERVED.get(name));
    } else if (Login.SETTINGS.contains(name)) {
      settings.put(name, value);
    } else if (key == null) {
      checkUnknown(name);
      settings.put(written, value);
    } else if (name.endsWith("store.location")) {
      settings.put(name, Path.of(context.locateLocally(value).uri()).toString());
    } else {
      checkValue(key, value);
      settings.put(name, value);
    }
  }

  private void checkUnknown(String name) {
    Set<String> names = new TreeSet<>(known.keySet());
    names.addAll(Login.SETTINGS);
    Optional<String> nearest = Spelling.nearest(name, names);
    if (ProducerConfig.configNames().contains(name)) {
      refuse("the client setting '" + name + "' is a producer's", "leave it out of a source");
    } else if (nearest.isPresent()
        || given.keySet().stream().noneMatch(PLUG_IN.asMatchPredicate())) {
      refuse(
          "Kafka's Java client has no setting '" + name + "'",
          nearest
              .map(meant -> "did you mean '" + meant + "'?")
              .orElse("see https://kafka.apache.org/39/documentation.html#configuration"));
    }
  }

  private void checkValue(ConfigDef.ConfigKey key, String value) {
    if (value.contains("${") && given.containsKey("config.providers")) {
      return;
    }
    try {
      Object parsed = ConfigDef.parseType(key.name, value, key.type);
      if (key.validator != null) {
        key.validator.ensureValid(key.name, parsed);
      }
    } catch (ConfigException e) {
      refuse("Kafka's client refuses a setting: " + e.getMessage(), null);
    }
  }

  private void refuse(String message, @Nullable String hint) {
    context.refuse(KafkaOptions.CLIENT, message, hint);
  }
}
