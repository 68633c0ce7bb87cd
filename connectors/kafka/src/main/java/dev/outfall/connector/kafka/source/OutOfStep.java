package dev.outfall.connector.kafka.source;

import dev.outfall.api.RefusedException;
import dev.outfall.connector.kafka.client.Cluster;
import org.apache.kafka.common.TopicPartition;

/** The refusals for topics that no longer fit a source's position. */
final class OutOfStep {
  private static final String START_ANEW =
      "run with --full-refresh and the source's name, and choose with start_at where it starts";

  private OutOfStep() {}

  static RefusedException deleted(Cluster cluster, String topic) {
    return new RefusedException(
        "topic '" + topic + "' was read before, but " + cluster + " no longer has it",
        "if this is another cluster, point the source back; else create the topic again, "
            + START_ANEW);
  }

  static RefusedException recreated(Cluster cluster, String topic) {
    return new RefusedException(
        "topic '"
            + topic
            + "' of "
            + cluster
            + " is not the one that was read before: it was recreated, or this is another cluster",
        "point the source back at its cluster, or " + START_ANEW);
  }

  static RefusedException lostPartition(TopicPartition partition) {
    return new RefusedException(
        name(partition) + " was read before, but is gone: the topic was recreated", START_ANEW);
  }

  static RefusedException beyondEnd(TopicPartition partition, long offset, long end) {
    return new RefusedException(
        "%s ends at offset %d, before offset %d: the topic was recreated, or has lost records"
            .formatted(name(partition), end, offset),
        START_ANEW);
  }

  static RefusedException expired(TopicPartition partition, long offset, long earliest) {
    return new RefusedException(
        "offsets %d to %d of %s expired or were deleted before they were read"
            .formatted(offset, earliest - 1, name(partition)),
        "raise the topic's retention; to go on without those records, " + START_ANEW);
  }

  static String name(TopicPartition partition) {
    return "partition " + partition.partition() + " of topic '" + partition.topic() + "'";
  }
}
