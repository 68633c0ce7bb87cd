package dev.outfall.connector.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;

/** Where a new flow starts. */
sealed interface StartAt {
  /** Stands for a partition's end, in Spark's form of offsets. */
  long LATEST = -1;

  /** Stands for its beginning. */
  long EARLIEST = -2;

  /** Returns the starting position in partitions that were just surveyed. */
  Position locate(List<Range> logs, LogWatch watch, Consumer<String> warnings);

  private static Position at(List<Range> logs, ToLongFunction<Range> offset) {
    return Position.after(
        logs.stream().map(log -> log.between(0, offset.applyAsLong(log))).toList());
  }

  record Earliest() implements StartAt {
    @Override
    public Position locate(List<Range> logs, LogWatch watch, Consumer<String> warnings) {
      return at(logs, Range::from);
    }
  }

  record Latest() implements StartAt {
    @Override
    public Position locate(List<Range> logs, LogWatch watch, Consumer<String> warnings) {
      return at(logs, Range::to);
    }
  }

  record Time(Instant time) implements StartAt {
    @Override
    public Position locate(List<Range> logs, LogWatch watch, Consumer<String> warnings) {
      if (time.isAfter(Instant.now())) {
        warnings.accept(
            "start_at "
                + time
                + " is in the future, but records that arrive before then are read too");
      }
      // Kafka gives negative times other meanings.
      long millis = Math.max(0, time.plusNanos(999_999).toEpochMilli());
      Map<TopicPartition, Long> first = watch.offsetsAt(millis);
      return at(
          logs,
          log -> {
            long offset = requireNonNull(first.get(log.partition()));
            return offset < 0 ? log.to() : offset;
          });
    }
  }

  record Offsets(Map<TopicPartition, Long> given) implements StartAt {
    @Override
    public Position locate(List<Range> logs, LogWatch watch, Consumer<String> warnings) {
      Map<TopicPartition, Long> ends = watch.writtenEnds();
      for (TopicPartition partition : given.keySet()) {
        if (!ends.containsKey(partition)) {
          throw new RefusedException(
              "start_at names " + OutOfStep.name(partition) + ", which does not exist",
              "leave it out");
        }
      }
      return at(logs, log -> offset(log, requireNonNull(ends.get(log.partition()))));
    }

    private long offset(Range log, long end) {
      Long offset = given.get(log.partition());
      String partition = OutOfStep.name(log.partition());
      String hint =
          "give an offset from %d to %d, or -2 for the earliest or -1 for the latest"
              .formatted(log.from(), end);
      if (offset == null) {
        throw new RefusedException("start_at has no offset for " + partition, hint);
      } else if (offset == EARLIEST) {
        return log.from();
      } else if (offset == LATEST) {
        return log.to();
      } else if (offset < log.from() || offset > end) {
        throw new RefusedException(
            "start_at has offset " + offset + ", which is not in " + partition, hint);
      }
      return offset;
    }
  }
}
