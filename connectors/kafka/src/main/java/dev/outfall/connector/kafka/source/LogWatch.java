package dev.outfall.connector.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.connector.kafka.client.Cluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Knows what the partitions of a source's topics hold, and asks the brokers sparingly. */
final class LogWatch {
  /** How often to look for new partitions, and for what would be a reason to stop. */
  private static final long SURVEY_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long SHORTEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Cluster cluster;
  private final List<String> topics;
  private final boolean continuous;

  /** Each partition, from its earliest offset to its last stable one; none before a survey. */
  private List<Range> logs = List.of();

  private long surveyedAt;
  private long askedAt;
  private long grewAt = System.nanoTime();

  LogWatch(Cluster cluster, List<String> topics, boolean continuous) {
    this.cluster = cluster;
    this.topics = topics;
    this.continuous = continuous;
  }

  /**
   * Returns each partition's committed offsets, as lately as they are known. Unless the run is
   * continuous, they stay as they were at first.
   */
  List<Range> logs(@Nullable Position reached) {
    long now = System.nanoTime();
    if (logs.isEmpty() || (continuous && now - surveyedAt >= SURVEY_NANOS)) {
      return survey(reached);
    }
    // The longer a topic has been quiet, the less a short delay matters.
    long pause = Math.max(SHORTEST_PAUSE_NANOS, Math.min(LONGEST_PAUSE_NANOS, (now - grewAt) / 20));
    if (continuous && now - askedAt >= pause) {
      try {
        updateEnds(logs);
      } catch (OutageException e) {
        // To this question, a deleted topic looks like an outage.
        return survey(reached);
      }
    }
    return logs;
  }

  /** Looks at everything anew, and refuses to go on where a position no longer fits. */
  List<Range> survey(@Nullable Position reached) {
    List<Range> found = new ArrayList<>();
    for (String name : topics) {
      TopicDescription description =
          Clients.ask(cluster, server -> server.describe(name))
              .orElseThrow(
                  () -> reached == null ? missing(name) : OutOfStep.deleted(cluster, name));
      Topic topic = Topic.of(cluster, description);
      for (int number = 0; number < description.partitions().size(); number++) {
        found.add(new Range(topic, number, 0, 0));
      }
    }
    Map<TopicPartition, Long> earliest = offsets(found, OffsetSpec.earliest());
    updateEnds(
        found.stream()
            .map(log -> log.between(requireNonNull(earliest.get(log.partition())), 0))
            .toList());
    surveyedAt = askedAt;
    if (reached != null) {
      requireSameTopics(reached);
      requireWithinLogs(reached);
    }
    return logs;
  }

  /** Returns where each partition ends, the records of open transactions included. */
  Map<TopicPartition, Long> writtenEnds() {
    return Clients.ask(
        cluster,
        server ->
            server.offsets(partitions(logs), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED));
  }

  /** Returns each partition's first committed offset of a time or later; -1 where it has none. */
  Map<TopicPartition, Long> offsetsAt(long millis) {
    return offsets(logs, OffsetSpec.forTimestamp(millis));
  }

  private void updateEnds(List<Range> known) {
    Map<TopicPartition, Long> ends = offsets(known, OffsetSpec.latest());
    List<Range> now =
        known.stream()
            .map(log -> log.between(log.from(), requireNonNull(ends.get(log.partition()))))
            .toList();
    askedAt = System.nanoTime();
    grewAt = now.equals(logs) ? grewAt : askedAt;
    logs = now;
  }

  private void requireSameTopics(Position reached) {
    Map<TopicPartition, Topic> now = new HashMap<>();
    logs.forEach(log -> now.put(log.partition(), log.topic()));
    for (Range read : reached.ranges()) {
      Topic topic = now.get(read.partition());
      if (topic == null) {
        throw OutOfStep.lostPartition(read.partition());
      }
      read.topic().requireSameAs(topic, cluster);
    }
  }

  private void requireWithinLogs(Position reached) {
    List<Range> unread = reached.upTo(logs);
    // A start inside an open transaction is past the last stable offset, and is no fault.
    Map<TopicPartition, Long> written =
        unread.stream().anyMatch(range -> range.length() < 0) ? writtenEnds() : Map.of();
    for (int i = 0; i < logs.size(); i++) {
      TopicPartition partition = logs.get(i).partition();
      long next = unread.get(i).from();
      if (next < logs.get(i).from()) {
        throw OutOfStep.expired(partition, next, logs.get(i).from());
      }
      long end = written.getOrDefault(partition, next);
      if (next > end) {
        throw OutOfStep.beyondEnd(partition, next, end);
      }
    }
  }

  private RefusedException missing(String topic) {
    Set<String> names =
        Clients.ask(cluster, server -> server.await(server.admin().listTopics().names()));
    return new RefusedException(
        cluster + " has no topic '" + topic + "'",
        Spelling.nearest(topic, new TreeSet<>(names))
            .map(name -> "did you mean '" + name + "'?")
            .orElse("create it first, or check its name and the cluster's address"));
  }

  private Map<TopicPartition, Long> offsets(List<Range> of, OffsetSpec which) {
    return Clients.ask(
        cluster, server -> server.offsets(partitions(of), which, IsolationLevel.READ_COMMITTED));
  }

  private static List<TopicPartition> partitions(List<Range> ranges) {
    return ranges.stream().map(Range::partition).toList();
  }
}
