package dev.outfall.connector.kafka.source;

import dev.outfall.api.RefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How far each partition is read. Its text is {@code v1 orders:ID:17,0,9 returns:ID:4}: for each
 * topic, its id and the next offset of each partition. A flow's first position has none before it,
 * so it also says where its batch began, as in {@code 5-17}.
 *
 * @param ranges one for each partition, in order; where it ends is the position
 */
record Position(List<Range> ranges) {
  private static final String VERSION = "v1";

  static Position parse(String text) {
    String[] topics = text.split(" ", -1);
    if (!topics[0].equals(VERSION)) {
      throw new RefusedException(
          "cannot read the stored position '" + text + "'",
          "run the version of Outfall that wrote it, or a later one");
    }
    List<Range> ranges = new ArrayList<>();
    for (int i = 1; i < topics.length; i++) {
      String[] parts = topics[i].split(":", -1);
      Topic topic = new Topic(parts[0], parts[1]);
      String[] offsets = parts[2].split(",", -1);
      for (int number = 0; number < offsets.length; number++) {
        String[] bounds = offsets[number].split("-", -1);
        ranges.add(
            new Range(
                topic,
                number,
                Long.parseLong(bounds[0]),
                Long.parseLong(bounds[bounds.length - 1])));
      }
    }
    return new Position(ranges);
  }

  /** Returns the position at the ends of some ranges, with no word on where they began. */
  static Position after(List<Range> ranges) {
    return new Position(
        ranges.stream().map(range -> range.between(range.to(), range.to())).toList());
  }

  /** Lets each range begin at this position. A partition that was added since begins at 0. */
  List<Range> upTo(List<Range> ends) {
    Map<TopicPartition, Long> next = new HashMap<>();
    ranges.forEach(range -> next.put(range.partition(), range.to()));
    return ends.stream()
        .map(end -> end.between(next.getOrDefault(end.partition(), 0L), end.to()))
        .toList();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(VERSION);
    for (Range range : ranges) {
      text.append(
          range.number() == 0 ? " " + range.topic().name() + ":" + range.topic().id() + ":" : ",");
      if (range.length() > 0) {
        text.append(range.from()).append('-');
      }
      text.append(range.to());
    }
    return text.toString();
  }
}
