package dev.outfall.connector.kafka.client;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Context;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Where a source or sink connects, and with which settings. It can be sent to tasks. Two are equal
 * if their clients would be alike.
 *
 * <p>Each call of its clients gives up after {@link #patience}. Make such calls inside {@link
 * #call}, or pass what they throw to {@link #explain}.
 */
public final class Cluster implements Serializable {
  private static final String BROKERS = "bootstrap.servers";
  private static final String CALL_LIMIT = "default.api.timeout.ms";
  private static final String REQUEST_LIMIT = "request.timeout.ms";
  private static final long PATIENCE_MILLIS = 10_000;

  private final Service service;
  private final Map<String, String> settings;

  private Cluster(Service service, Map<String, String> settings) {
    this.service = service;
    this.settings = Map.copyOf(settings);
  }

  /** Reads {@link KafkaOptions#BROKERS} and {@link KafkaOptions#CLIENT}, and reports problems. */
  public static Cluster of(Context context) {
    return of(context, Service.KAFKA, context.options().get(KafkaOptions.BROKERS), Map.of());
  }

  /**
   * Describes another service, and reports problems with {@link KafkaOptions#CLIENT}.
   *
   * @param presets client settings that the user's own override; {@code sasl.username} and {@code
   *     sasl.password} may be among them
   */
  public static Cluster of(
      Context context, Service service, String brokers, Map<String, String> presets) {
    Map<String, String> settings = ClientSettings.of(context, presets);
    settings.put(BROKERS, brokers.replaceAll("\\s", ""));
    return new Cluster(service, settings);
  }

  public Service service() {
    return service;
  }

  public String brokers() {
    return requireNonNull(settings.get(BROKERS));
  }

  /** Returns a client setting that the user or a preset gave. */
  public Optional<String> setting(String name) {
    return Optional.ofNullable(settings.get(name)).map(String::strip);
  }

  /** Names one of its topics, as the target of a sink. */
  public String describe(String topic) {
    return "topic '" + topic + "' of " + this;
  }

  /** Returns how long to wait for a broker that does not answer. */
  public Duration patience() {
    long request = setting(REQUEST_LIMIT).map(Long::parseLong).orElse(0L);
    return Duration.ofMillis(
        setting(CALL_LIMIT).map(Long::parseLong).orElse(Math.max(PATIENCE_MILLIS, request)));
  }

  /** Makes a client for {@link Topics}, or for other questions about the cluster. */
  public Admin admin() {
    Map<String, Object> all = settingsFor(AdminClientConfig.configNames(), Map.of());
    all.put(CALL_LIMIT, Long.toString(patience().toMillis()));
    all.put(REQUEST_LIMIT, Long.toString(patience().toMillis()));
    return call(() -> Admin.create(all));
  }

  /**
   * Makes a consumer of committed records, which throws where an offset is out of range.
   *
   * @param defaults settings that the user's own override
   */
  public KafkaConsumer<byte[], byte[]> consumer(Map<String, String> defaults) {
    Map<String, Object> all = settingsFor(ConsumerConfig.configNames(), defaults);
    all.put(CALL_LIMIT, Long.toString(patience().toMillis()));
    all.put("auto.offset.reset", "none");
    return call(
        () -> new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
  }

  /**
   * Makes an idempotent producer.
   *
   * @param defaults settings that the user's own override
   * @param overrides settings that override the user's
   */
  public KafkaProducer<byte[], byte[]> producer(
      Map<String, String> defaults, Map<String, String> overrides) {
    Map<String, Object> all = settingsFor(ProducerConfig.configNames(), defaults);
    all.putIfAbsent("max.block.ms", Long.toString(patience().toMillis()));
    all.putAll(overrides);
    return call(
        () -> new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()));
  }

  /** Runs calls of a client, and throws what {@link #explain} makes of a failure. */
  public <T> T call(Callable<T> calls) {
    try {
      return calls.call();
    } catch (Exception e) {
      throw explain(e);
    }
  }

  /**
   * Turns what a client threw into an {@link OutageException} or a {@link RefusedException}, with
   * the original among its causes. Other unchecked exceptions are returned as they are.
   */
  public RuntimeException explain(Exception error) {
    return Failures.explain(this, error);
  }

  /** Leaves out the settings of the other kinds of client, such as their interceptors' names. */
  private Map<String, Object> settingsFor(Set<String> own, Map<String, String> defaults) {
    Map<String, Object> all = new HashMap<>(defaults);
    // Sending the client's metrics to the broker slows each start and close.
    all.put("enable.metrics.push", "false");
    all.putAll(settings);
    all.keySet().removeIf(name -> !own.contains(name) && isKafkas(name));
    return all;
  }

  private static boolean isKafkas(String name) {
    return ProducerConfig.configNames().contains(name)
        || ConsumerConfig.configNames().contains(name);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cluster that
        && service.equals(that.service)
        && settings.equals(that.settings);
  }

  @Override
  public int hashCode() {
    return Objects.hash(service, settings);
  }

  /** Returns, for messages, a text such as "Kafka at localhost:9092". */
  @Override
  public String toString() {
    return service.name() + " at " + brokers();
  }
}
