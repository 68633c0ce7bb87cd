package dev.outfall.connector.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.LiveReader;
import dev.outfall.api.source.LiveSplit;
import dev.outfall.connector.kafka.client.Cluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Partitions that one consumer follows, each from where its range begins. */
record FollowedPartitions(Cluster cluster, RowLayout layout, List<Range> ranges)
    implements LiveSplit {
  /** How long it takes to notice the end. A record is handed on at once. */
  private static final Duration POLL = Duration.ofMillis(20);

  @Override
  public LiveReader open(Consumer<String> warnings, BooleanSupplier ended) {
    Set<Topic> topics = ranges.stream().map(Range::topic).collect(Collectors.toSet());
    topics.forEach(topic -> topic.requireCurrent(cluster));
    RecordRows rows = new RecordRows(layout, warnings);
    Fetcher fetcher = Fetcher.forFollowing(cluster, ranges);
    fetcher.seek(ranges);
    return new Follower(ranges, rows, fetcher, ended);
  }

  /** Returns the next offsets that a reader's {@link LiveReader#end} gives. */
  static Map<TopicPartition, Long> offsets(String end) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (String partition : end.split(" ", -1)) {
      String[] parts = partition.split(":", -1);
      offsets.put(
          new TopicPartition(parts[0], Integer.parseInt(parts[1])), Long.parseLong(parts[2]));
    }
    return offsets;
  }

  private static final class Follower implements LiveReader {
    private final List<Range> ranges;
    private final RecordRows rows;
    private final Fetcher fetcher;
    private final BooleanSupplier ended;
    private final Map<String, String> topicIds = new HashMap<>();
    private final Deque<ConsumerRecord<byte[], byte[]>> waiting = new ArrayDeque<>();
    private @Nullable ConsumerRecord<byte[], byte[]> last;

    Follower(List<Range> ranges, RecordRows rows, Fetcher fetcher, BooleanSupplier ended) {
      this.ranges = ranges;
      this.rows = rows;
      this.fetcher = fetcher;
      this.ended = ended;
      ranges.stream()
          .map(Range::topic)
          .forEach(
              topic ->
                  topicIds.put(topic.name(), topic.id().isEmpty() ? topic.name() : topic.id()));
    }

    @Override
    public boolean next(RowBuilder row) throws BadRowException, IOException {
      while (!waiting.isEmpty() || !ended.getAsBoolean()) {
        if (waiting.isEmpty()) {
          fetcher.poll(POLL).forEach(waiting::add);
        } else {
          last = waiting.remove();
          if (rows.fill(last, row)) {
            return true;
          }
        }
      }
      rows.finish();
      return false;
    }

    @Override
    public String recordId() {
      ConsumerRecord<byte[], byte[]> record = requireNonNull(last);
      return topicIds.get(record.topic()) + ":" + record.partition() + ":" + record.offset();
    }

    @Override
    public String end() {
      // The consumer's own position is past what it has fetched, handed on or not.
      Map<TopicPartition, Long> next = new HashMap<>();
      waiting.forEach(
          record ->
              next.putIfAbsent(
                  new TopicPartition(record.topic(), record.partition()), record.offset()));
      return ranges.stream()
          .map(
              range ->
                  range.topic().name()
                      + ":"
                      + range.number()
                      + ":"
                      + next.computeIfAbsent(range.partition(), unused -> fetcher.position(range)))
          .collect(Collectors.joining(" "));
    }

    @Override
    public void close() {
      fetcher.close();
    }
  }
}
