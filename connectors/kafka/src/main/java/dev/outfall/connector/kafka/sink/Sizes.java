package dev.outfall.connector.kafka.sink;

import dev.outfall.connector.kafka.client.Cluster;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.record.AbstractRecords;
import org.apache.kafka.common.record.CompressionType;
import org.apache.kafka.common.record.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * How large a producer's records and batches may be.
 *
 * @param batch never more than the topic takes: the client would split a refused batch for ever
 */
record Sizes(int batch, int request, long buffer) {
  private static final int FAST_BATCH = 256 << 10;
  private static final int CLIENTS_BATCH = 16 << 10;
  private static final int CLIENTS_REQUEST = 1 << 20;
  private static final int BUFFER = 16 << 20;

  /** A limit on a record, and the setting that it comes from. */
  record Limit(long bytes, String source) {}

  /**
   * Chooses the sizes that the user has not.
   *
   * @param target null if each row names its topic
   */
  static Sizes of(Cluster cluster, @Nullable Target target) {
    Optional<Integer> topic = Optional.ofNullable(target).flatMap(Target::maxBytes);
    boolean isWithheld = target != null && topic.isEmpty() && cluster.service().describesTopics();
    long buffer = cluster.setting("buffer.memory").map(Long::valueOf).orElse((long) BUFFER);
    int request =
        cluster
            .setting("max.request.size")
            .map(Integer::valueOf)
            .orElse(Math.max(CLIENTS_REQUEST, Math.min(topic.orElse(0), BUFFER)));
    request = Math.min(request, cluster.service().maxRecordBytes());
    int batch =
        cluster
            .setting("batch.size")
            .map(Integer::valueOf)
            .orElse(isWithheld ? CLIENTS_BATCH : FAST_BATCH);
    batch = Math.min(batch, Math.min(request, topic.orElse(batch)));
    return new Sizes((int) Math.min(batch, buffer), request, buffer);
  }

  /** Measures a record as the producer does: in a batch of its own, before compression. */
  static int of(ProducerRecord<byte[], byte[]> record) {
    return AbstractRecords.estimateSizeInBytesUpperBound(
        RecordBatch.CURRENT_MAGIC_VALUE,
        CompressionType.NONE,
        record.key(),
        record.value(),
        record.headers().toArray());
  }

  Map<String, String> settings() {
    return Map.of(
        "batch.size", Integer.toString(batch),
        "max.request.size", Integer.toString(request),
        "buffer.memory", Long.toString(buffer));
  }

  /** Returns the lowest limit on a record for a topic. */
  Limit limit(Cluster cluster, Target target) {
    return Collections.min(
        List.of(
            new Limit(target.maxBytes().orElse(Integer.MAX_VALUE), "the topic's max.message.bytes"),
            new Limit(cluster.service().maxRecordBytes(), cluster.service().name()),
            new Limit(request, "'kafka.max.request.size'"),
            new Limit(buffer, "'kafka.buffer.memory'")),
        Comparator.comparingLong(Limit::bytes));
  }
}
