package dev.outfall.connector.kafka.client;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks a cluster about its topics, over one connection. Failures come out explained. */
public final class Topics implements AutoCloseable {
  private final Cluster cluster;
  private final Admin admin;

  public Topics(Cluster cluster) {
    this.cluster = cluster;
    this.admin = cluster.admin();
  }

  /** Returns the client, for other questions. Pass its answers to {@link #await}. */
  public Admin admin() {
    return admin;
  }

  public <T> T await(KafkaFuture<T> answer) {
    return cluster.call(answer::get);
  }

  /** Waits for an answer, and gives nothing if it is a failure of this kind. */
  public <T> Optional<T> awaitUnless(KafkaFuture<T> answer, Class<? extends Exception> expected) {
    try {
      return Optional.ofNullable(answer.get());
    } catch (ExecutionException | InterruptedException e) {
      if (expected.isInstance(e.getCause())) {
        return Optional.empty();
      }
      throw cluster.explain(e);
    }
  }

  /** Describes a topic, if it exists. */
  public Optional<TopicDescription> describe(String topic) {
    return awaitUnless(
            admin.describeTopics(List.of(topic)).allTopicNames(),
            UnknownTopicOrPartitionException.class)
        .map(topics -> topics.get(topic));
  }

  public static List<TopicPartition> partitions(TopicDescription topic) {
    return topic.partitions().stream()
        .map(partition -> new TopicPartition(topic.name(), partition.partition()))
        .toList();
  }

  /** Returns the settings of a topic that exists; none if the service or an ACL withholds them. */
  public Map<String, String> settings(String topic) {
    Map<String, String> settings = new HashMap<>();
    if (cluster.service().describesTopics()) {
      ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      awaitUnless(admin.describeConfigs(List.of(resource)).all(), AuthorizationException.class)
          .stream()
          .flatMap(all -> all.values().stream())
          .flatMap(config -> config.entries().stream())
          .filter(entry -> entry.value() != null)
          .forEach(entry -> settings.put(entry.name(), entry.value()));
    }
    return settings;
  }

  /**
   * Looks up offsets.
   *
   * @param isolation for the latest offset: whether to stop at the oldest open transaction
   */
  public Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
    Map<TopicPartition, OffsetSpec> questions = new HashMap<>();
    partitions.forEach(partition -> questions.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(admin.listOffsets(questions, new ListOffsetsOptions(isolation)).all())
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
