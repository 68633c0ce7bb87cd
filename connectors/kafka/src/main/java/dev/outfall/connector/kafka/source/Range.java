package dev.outfall.connector.kafka.source;

import java.io.Serializable;
import org.apache.kafka.common.TopicPartition;

/** The offsets of a partition from one up to, but without, another. */
record Range(Topic topic, int number, long from, long to) implements Serializable {
  TopicPartition partition() {
    return topic.partition(number);
  }

  long length() {
    return to - from;
  }

  Range between(long first, long end) {
    return new Range(topic, number, first, end);
  }
}
