package dev.outfall.connector.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.OutageException;
import dev.outfall.connector.kafka.client.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** A borrowed consumer, whose failures come out explained. Closing gives it back. */
final class Fetcher implements AutoCloseable {
  /**
   * A consumer fetches ahead, and a fetch that waits at a partition's end holds up its next one. A
   * batch asks only for records that exist, so it has no use for the wait.
   */
  private static final Map<String, String> FOR_BATCHES = settings(0);

  /** The broker answers such a fetch as soon as there is a record. */
  private static final Map<String, String> FOR_FOLLOWING = settings(250);

  private static final Duration BATCH_POLL = Duration.ofMillis(500);

  /**
   * With the topics' ids in it, a consumer never serves what it fetched ahead from an earlier
   * topic.
   */
  private record Use(
      Cluster cluster,
      Map<String, String> settings,
      Set<Topic> topics,
      Set<TopicPartition> followed) {}

  private final Use use;
  private final Cluster cluster;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private boolean failed;

  private Fetcher(Use use) {
    this.use = use;
    this.cluster = use.cluster();
    this.consumer = Clients.CONSUMERS.borrow(use, () -> use.cluster().consumer(use.settings()));
  }

  static Fetcher forBatches(Cluster cluster, Topic topic) {
    return new Fetcher(new Use(cluster, FOR_BATCHES, Set.of(topic), Set.of()));
  }

  /**
   * Borrows the consumer that followed these partitions last, whose waiting fetch is still of use.
   */
  static Fetcher forFollowing(Cluster cluster, List<Range> ranges) {
    return new Fetcher(
        new Use(
            cluster,
            FOR_FOLLOWING,
            ranges.stream().map(Range::topic).collect(Collectors.toSet()),
            ranges.stream().map(Range::partition).collect(Collectors.toSet())));
  }

  private static Map<String, String> settings(int waitMillis) {
    return Map.of(
        "fetch.max.wait.ms", Integer.toString(waitMillis),
        "max.poll.records", "5000",
        "receive.buffer.bytes", "-1");
  }

  /** Turns to the beginnings of some ranges, each of another partition. */
  void seek(List<Range> ranges) {
    consumer.assign(ranges.stream().map(Range::partition).toList());
    ranges.forEach(range -> consumer.seek(range.partition(), range.from()));
  }

  /**
   * Returns the next records of an unfinished range. There are none if it has passed only
   * transaction markers or records that were aborted or compacted away.
   */
  List<ConsumerRecord<byte[], byte[]>> fetch(Range range) {
    long before = position(range);
    long deadline = System.nanoTime() + cluster.patience().toNanos();
    while (System.nanoTime() - deadline < 0) {
      List<ConsumerRecord<byte[], byte[]>> records = poll(BATCH_POLL).records(range.partition());
      if (position(range) > before) {
        int count = records.size();
        while (count > 0 && records.get(count - 1).offset() >= range.to()) {
          count--;
        }
        return records.subList(0, count);
      }
      // To a consumer, a deleted topic and a shortened log only look quiet.
      failed = true;
      requireCurrentTopics();
      requireReach(range.partition(), range.to());
      failed = false;
    }
    failed = true;
    throw new OutageException(
        cluster
            + " sent nothing from offset "
            + before
            + " of "
            + OutOfStep.name(range.partition())
            + " in time",
        "check the partition's leader; on a slow network, raise 'kafka.default.api.timeout.ms'");
  }

  ConsumerRecords<byte[], byte[]> poll(Duration patience) {
    try {
      return consumer.poll(patience);
    } catch (OffsetOutOfRangeException e) {
      failed = true;
      requireCurrentTopics();
      e.offsetOutOfRangePartitions().forEach(this::requireKept);
      e.offsetOutOfRangePartitions().forEach(this::requireReach);
      throw cluster.explain(e);
    } catch (KafkaException e) {
      failed = true;
      throw cluster.explain(e);
    }
  }

  /** Returns the offset after all that was polled from a range's partition. */
  long position(Range range) {
    try {
      return consumer.position(range.partition());
    } catch (KafkaException e) {
      failed = true;
      throw cluster.explain(e);
    }
  }

  /** An id is never given twice, so this vouches for all that was fetched so far. */
  void requireCurrentTopics() {
    use.topics().forEach(topic -> topic.requireCurrent(cluster));
  }

  private void requireKept(TopicPartition partition, long offset) {
    long earliest = offset(partition, OffsetSpec.earliest());
    if (offset < earliest) {
      throw OutOfStep.expired(partition, offset, earliest);
    }
  }

  private void requireReach(TopicPartition partition, long offset) {
    long end = offset(partition, OffsetSpec.latest());
    if (offset > end) {
      throw OutOfStep.beyondEnd(partition, offset, end);
    }
  }

  private long offset(TopicPartition partition, OffsetSpec which) {
    return requireNonNull(
        Clients.ask(
                cluster,
                server ->
                    server.offsets(List.of(partition), which, IsolationLevel.READ_UNCOMMITTED))
            .get(partition));
  }

  @Override
  public void close() {
    if (failed) {
      consumer.close(Duration.ZERO);
    } else {
      Clients.CONSUMERS.giveBack(use, consumer);
    }
  }
}
