package dev.outfall.connector.kafka.source;

import dev.outfall.api.source.LiveFeed;
import dev.outfall.api.source.LiveSplit;
import dev.outfall.api.source.Slice;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Chooses the offsets of each batch. It keeps no state: a position says everything. */
final class KafkaFeed implements LiveFeed {
  private final LogWatch watch;
  private final Splitter splitter;
  private final StartAt start;
  private final long maxRows;
  private final Consumer<String> warnings;
  private OptionalLong lag = OptionalLong.empty();
  private List<Range> followed = List.of();

  KafkaFeed(
      LogWatch watch, Splitter splitter, StartAt start, long maxRows, Consumer<String> warnings) {
    this.watch = watch;
    this.splitter = splitter;
    this.start = start;
    this.maxRows = maxRows;
    this.warnings = warnings;
  }

  @Override
  public Optional<String> advance(@Nullable String from) {
    Position reached = from == null ? null : Position.parse(from);
    List<Range> logs = watch.logs(reached);
    Position base = reached == null ? start.locate(logs, watch, warnings) : reached;
    List<Range> unread = unread(base, logs);
    lag = OptionalLong.of(length(unread));
    if (reached == null && !(start instanceof StartAt.Earliest)) {
      // Such a start moves with time. An empty batch, which no record can fail, fixes it.
      return Optional.of(base.toString());
    }
    List<Range> batch = share(unread, maxRows);
    if (length(batch) == 0) {
      return Optional.empty();
    }
    lag = OptionalLong.of(length(unread) - length(batch));
    return Optional.of((reached == null ? new Position(batch) : Position.after(batch)).toString());
  }

  @Override
  public Slice read(@Nullable String from, String to) {
    List<Range> ends = Position.parse(to).ranges();
    return new Slice.Splits(splitter.cut(from == null ? ends : Position.parse(from).upTo(ends)));
  }

  @Override
  public OptionalLong lagRows() {
    return lag;
  }

  @Override
  public String origin() {
    return start.locate(watch.survey(null), watch, warnings).toString();
  }

  @Override
  public List<? extends LiveSplit> follow(String from, int most) {
    Position reached = Position.parse(from);
    followed = unread(reached, watch.survey(reached));
    lag = OptionalLong.of(length(followed));
    return splitter.deal(followed, most);
  }

  @Override
  public String reached(List<String> ends) {
    Map<TopicPartition, Long> next = new HashMap<>();
    ends.forEach(end -> next.putAll(FollowedPartitions.offsets(end)));
    return Position.after(
            followed.stream()
                .map(
                    range ->
                        range.between(
                            range.from(), next.getOrDefault(range.partition(), range.from())))
                .toList())
        .toString();
  }

  /** Shortens ranges to a total length, each in proportion to its own. */
  static List<Range> share(List<Range> ranges, long most) {
    long total = length(ranges);
    if (total <= most) {
      return ranges;
    }
    List<Range> shares = new ArrayList<>();
    long waiting = 0;
    long given = 0;
    // Rounding the running sum, and not each share, makes the shares add up exactly.
    for (Range range : ranges) {
      waiting += range.length();
      long due =
          BigInteger.valueOf(waiting)
              .multiply(BigInteger.valueOf(most))
              .divide(BigInteger.valueOf(total))
              .longValue();
      shares.add(range.between(range.from(), range.from() + due - given));
      given = due;
    }
    return shares;
  }

  private static List<Range> unread(Position reached, List<Range> logs) {
    return reached.upTo(logs).stream()
        .map(range -> range.between(range.from(), Math.max(range.from(), range.to())))
        .toList();
  }

  private static long length(List<Range> ranges) {
    return ranges.stream().mapToLong(Range::length).sum();
  }
}
