package dev.outfall.connector.memory;

import dev.outfall.api.sink.Receipt;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The whole state of a memory sink, as one commit leaves it. This is a stored format.
 *
 * @param flows by {@code FlowId.key()}
 * @param segments oldest first
 * @param dropped how many rows have made way for newer ones
 */
record Table(Map<String, Progress> flows, List<Segment> segments, long dropped) {
  static final int VERSION = 1;
  static final Table EMPTY = new Table(Map.of(), List.of(), 0);

  /** A flow's latest receipt, and how many commits it has made. */
  record Progress(Receipt receipt, long commits) {}

  Optional<Receipt> receipt(String flow) {
    return Optional.ofNullable(flows.get(flow)).map(Progress::receipt);
  }

  long commits(String flow) {
    return Optional.ofNullable(flows.get(flow)).map(Progress::commits).orElse(0L);
  }

  /** Adds a batch, and drops the oldest rows beyond a limit. */
  Table plus(String flow, Receipt receipt, List<Segment> batch, long maxRows) {
    Map<String, Progress> progress = new HashMap<>(flows);
    progress.put(flow, new Progress(receipt, commits(flow) + 1));
    List<Segment> all = new ArrayList<>(segments);
    all.addAll(batch);
    long excess = Math.max(0, all.stream().mapToLong(Segment::rows).sum() - maxRows);
    long toDrop = excess;
    List<Segment> kept = new ArrayList<>();
    for (Segment segment : all) {
      long count = Math.min(toDrop, segment.rows());
      toDrop -= count;
      if (count < segment.rows()) {
        kept.add(segment.dropFirst(count));
      }
    }
    return new Table(progress, kept, dropped + excess);
  }

  Table emptied() {
    return new Table(flows, List.of(), 0);
  }

  Table withSegments(List<Segment> others) {
    return new Table(flows, others, dropped);
  }
}
