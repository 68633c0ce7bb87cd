package dev.outfall.connector.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.connector.kafka.client.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** One flow's view of the compacted topic whose first partition holds a pipeline's receipts. */
final class ReceiptTopic {
  static final String PREFIX = "outfall-receipts-";
  private static final int LONGEST_NAME = 100;

  /**
   * Each new producer reads the whole topic, so it must stay short. Only closed segments are
   * compacted, and a transaction's commit record stays for as long as a tombstone does.
   */
  private static final Map<String, String> SETTINGS =
      Map.of(
          "cleanup.policy",
          "compact",
          "segment.bytes",
          Integer.toString(1 << 20),
          "min.cleanable.dirty.ratio",
          "0.1",
          "delete.retention.ms",
          Long.toString(Duration.ofMinutes(10).toMillis()));

  private final Destination destination;
  private final TopicPartition partition;
  private final String keyPrefix;

  ReceiptTopic(Destination destination, FlowId flow) {
    this.destination = destination;
    this.partition =
        new TopicPartition(
            Objects.requireNonNullElse(destination.receiptsTopic(), nameFor(flow.pipeline())), 0);
    this.keyPrefix = Marker.keyPrefix(flow, destination.topic());
  }

  /** Uses no dot, since Kafka refuses two names that differ only in dots and underscores. */
  static String nameFor(String pipeline) {
    String plain = pipeline.replaceAll("[^a-zA-Z0-9_-]", "-");
    if (plain.equals(pipeline) && plain.length() <= LONGEST_NAME) {
      return PREFIX + pipeline;
    }
    CRC32 digest = new CRC32();
    digest.update(pipeline.getBytes(UTF_8));
    return PREFIX
        + plain.substring(0, Math.min(plain.length(), LONGEST_NAME))
        + "-"
        + Long.toHexString(digest.getValue());
  }

  TopicPartition partition() {
    return partition;
  }

  boolean exists(Topics topics) {
    return topics.describe(partition.topic()).isPresent();
  }

  /** Creates the topic if it is missing, and refuses one that would forget receipts. */
  void prepare(Topics topics) throws InterruptedException {
    NewTopic wanted =
        new NewTopic(
            partition.topic(), Optional.of(1), Optional.ofNullable(destination.replicas()));
    String policy =
        Target.ensure(destination, topics, wanted.configs(SETTINGS))
            .cleanupPolicy()
            .orElse("compact");
    if (!policy.equals("compact")) {
      throw new RefusedException(
          "the topic '%s' would lose receipts, since its cleanup.policy is '%s'"
              .formatted(partition.topic(), policy),
          "set its cleanup.policy to 'compact', or name another topic in 'receipts_topic'");
    }
  }

  /**
   * Reads the flow's receipts, by lane, from a topic that exists. It waits for every transaction
   * that is open there now, since a committed receipt may lie behind one.
   */
  Map<Integer, Receipt> read(Topics topics, String topicId) {
    long end =
        requireNonNull(
            topics
                .offsets(List.of(partition), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED)
                .get(partition));
    if (end == 0) {
      return Map.of();
    }
    Map<Integer, ConsumerRecord<byte[], byte[]>> latest = new HashMap<>();
    try (CommittedRecords markers = new CommittedRecords(destination.cluster(), partition, end)) {
      for (var marker = markers.next(); marker != null; marker = markers.next()) {
        String key = marker.key() == null ? "" : new String(marker.key(), UTF_8);
        if (key.startsWith(keyPrefix)) {
          latest.put(Integer.valueOf(key.substring(keyPrefix.length())), marker);
        }
      }
    }
    Map<Integer, Receipt> receipts = new HashMap<>();
    latest.forEach(
        (lane, marker) ->
            Marker.receipt(marker, topicId).ifPresent(found -> receipts.put(lane, found)));
    return receipts;
  }

  ProducerRecord<byte[], byte[]> marker(int lane, Receipt receipt, String topicId) {
    return new ProducerRecord<>(
        partition.topic(),
        partition.partition(),
        (keyPrefix + lane).getBytes(UTF_8),
        Marker.value(receipt, topicId));
  }
}
