package dev.outfall.connector.kafka.sink;

import dev.outfall.api.OutageException;
import dev.outfall.connector.kafka.client.Cluster;
import dev.outfall.connector.kafka.client.Topics;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a partition's committed records, from its beginning up to an offset. */
final class CommittedRecords implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(10);

  private final Cluster cluster;
  private final TopicPartition partition;
  private final long end;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();

  CommittedRecords(Cluster cluster, TopicPartition partition, long end) {
    this.cluster = cluster;
    this.partition = partition;
    this.end = end;
    // Closing waits for the last fetch, which the broker holds back while it has no records.
    this.consumer =
        cluster.consumer(Map.of("fetch.max.wait.ms", "10", "max.poll.records", "10000"));
    consumer.assign(List.of(partition));
    consumer.seekToBeginning(List.of(partition));
  }

  /** Tells whether the transactions that are open on these partitions now all end very soon. */
  static boolean settle(Topics topics, List<TopicPartition> partitions)
      throws InterruptedException {
    Map<TopicPartition, Long> ends =
        topics.offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    // A commit is confirmed a moment before it reaches the partitions.
    for (long wait = 5; wait < 2_000; wait *= 2) {
      if (topics
          .offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED)
          .entrySet()
          .stream()
          .allMatch(stable -> stable.getValue() >= ends.getOrDefault(stable.getKey(), 0L))) {
        return true;
      }
      Thread.sleep(wait);
    }
    return false;
  }

  /** Returns the next record, or null at the end. */
  @Nullable ConsumerRecord<byte[], byte[]> next() {
    if (!fetched.hasNext() && !cluster.call(this::fetch)) {
      return null;
    }
    ConsumerRecord<byte[], byte[]> record = fetched.next();
    return record.offset() < end ? record : null;
  }

  private boolean fetch() {
    long reached = -1;
    long since = 0;
    while (!fetched.hasNext()) {
      long position = consumer.position(partition);
      if (position >= end) {
        return false;
      } else if (position != reached) {
        reached = position;
        since = System.nanoTime();
      } else if (System.nanoTime() - since > cluster.patience().toNanos()) {
        throw new OutageException(
            "cannot read topic '%s' past offset %d: a transaction is open there, or %s does not answer"
                .formatted(partition.topic(), position, cluster),
            "a dead run's transaction ends at the pipeline's next run, or when it times out");
      }
      fetched = consumer.poll(POLL).iterator();
    }
    return true;
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }
}
