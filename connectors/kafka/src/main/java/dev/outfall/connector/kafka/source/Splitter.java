package dev.outfall.connector.kafka.source;

import dev.outfall.connector.kafka.client.Cluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Shares out ranges between tasks. */
final class Splitter {
  /** A longer range is cut, so that one partition can keep several cores busy. */
  private static final long LARGEST_SPLIT = 16 << 20;

  /** Shorter ranges of a topic are joined, since each split checks the topic's id. */
  private static final long SMALLEST_SPLIT = 1 << 20;

  /** A batch with no more records is not worth a look at their size. */
  private static final long FEW_RECORDS = 32;

  private static final long ASSUMED_RECORD_BYTES = 1024;

  /** Stands for the work on a record that does not depend on its size. */
  private static final long RECORD_OVERHEAD_BYTES = 16;

  private static final long SAMPLE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Cluster cluster;
  private final RowLayout layout;
  private final Map<Topic, Long> recordBytes = new HashMap<>();
  private long sampledAt = System.nanoTime();

  Splitter(Cluster cluster, RowLayout layout) {
    this.cluster = cluster;
    this.layout = layout;
  }

  /** Returns the splits of a batch, in the order of its ranges. */
  List<RangeSplit> cut(List<Range> batch) {
    if (System.nanoTime() - sampledAt > SAMPLE_NANOS) {
      recordBytes.clear();
      sampledAt = System.nanoTime();
    }
    List<RangeSplit> splits = new ArrayList<>();
    batch.stream()
        .filter(range -> range.length() > 0)
        .collect(Collectors.groupingBy(Range::topic, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(ranges -> cut(ranges, recordBytes(ranges), splits));
    return splits;
  }

  /** Deals out partitions to be followed from where their ranges begin. */
  List<FollowedPartitions> deal(List<Range> ranges, int most) {
    int count = Math.min(most, ranges.size());
    return IntStream.range(0, count)
        .mapToObj(first -> IntStream.iterate(first, i -> i < ranges.size(), i -> i + count))
        .map(share -> new FollowedPartitions(cluster, layout, share.mapToObj(ranges::get).toList()))
        .toList();
  }

  private void cut(List<Range> ofTopic, long bytesEach, List<RangeSplit> splits) {
    List<Range> joined = new ArrayList<>();
    long size = 0;
    for (Range range : ofTopic) {
      long pieces = range.length() * bytesEach / LARGEST_SPLIT + 1;
      long step = (range.length() + pieces - 1) / pieces;
      for (long from = range.from(); from < range.to(); from += step) {
        Range piece = range.between(from, Math.min(range.to(), from + step));
        joined.add(piece);
        size += piece.length() * bytesEach;
        if (size >= SMALLEST_SPLIT) {
          splits.add(new RangeSplit(cluster, layout, List.copyOf(joined), size));
          joined.clear();
          size = 0;
        }
      }
    }
    if (!joined.isEmpty()) {
      splits.add(new RangeSplit(cluster, layout, List.copyOf(joined), size));
    }
  }

  private long recordBytes(List<Range> ofTopic) {
    Range longest = Collections.max(ofTopic, Comparator.comparingLong(Range::length));
    if (ofTopic.stream().mapToLong(Range::length).sum() > FEW_RECORDS) {
      recordBytes.computeIfAbsent(longest.topic(), topic -> sample(longest));
    }
    return recordBytes.getOrDefault(longest.topic(), ASSUMED_RECORD_BYTES);
  }

  /** Measures the first records of a range, since brokers tell only compressed sizes. */
  private @Nullable Long sample(Range range) {
    try (Fetcher fetcher = Fetcher.forBatches(cluster, range.topic())) {
      fetcher.seek(List.of(range));
      long bytes = 0;
      long count = 0;
      for (ConsumerRecord<byte[], byte[]> record : fetcher.fetch(range)) {
        bytes +=
            Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        count++;
      }
      return count == 0 ? null : bytes / count + RECORD_OVERHEAD_BYTES;
    }
  }
}
