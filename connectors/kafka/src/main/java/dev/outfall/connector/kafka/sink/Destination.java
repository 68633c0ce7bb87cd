package dev.outfall.connector.kafka.sink;

import dev.outfall.api.option.Options;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.sink.Terms;
import dev.outfall.connector.kafka.client.Cluster;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where and how a sink sends its records.
 *
 * @param topic null if each row names its own
 * @param receiptsTopic null for the pipeline's own
 * @param partitions of a new topic, like the replicas; null for the broker's default
 * @param lanesMove whether a lane may be written from another JVM between two batches
 */
record Destination(
    Cluster cluster,
    @Nullable String topic,
    @Nullable String receiptsTopic,
    @Nullable Integer partitions,
    @Nullable Short replicas,
    boolean upserts,
    boolean transactional,
    boolean realTime,
    boolean lanesMove)
    implements Serializable {

  static Destination of(SinkContext context, Cluster cluster, Optional<String> topic) {
    Options options = context.options();
    Destination destination =
        new Destination(
            cluster,
            topic.orElse(null),
            options.find(SinkOptions.RECEIPTS_TOPIC).orElse(null),
            options.find(SinkOptions.PARTITIONS).map(Long::intValue).orElse(null),
            options.find(SinkOptions.REPLICATION).map(Long::shortValue).orElse(null),
            context.mode() == Mode.UPSERT,
            cluster.service().hasTransactions()
                && !context.realTime()
                && context.leastGuarantee().filter(Guarantee.AT_LEAST_ONCE::equals).isEmpty(),
            context.realTime(),
            !context.spark().sparkContext().isLocal());
    if (topic.isPresent() && destination.isReserved(topic.get())) {
      context.refuse(
          SinkOptions.RECEIPTS_TOPIC,
          "the topic '" + topic.get() + "' is reserved for receipts, or for Kafka itself",
          "send the rows to another topic");
    }
    return destination;
  }

  /** Tells whether rows must stay out of a topic. */
  boolean isReserved(String name) {
    return name.equals(receiptsTopic)
        || name.startsWith(ReceiptTopic.PREFIX)
        || name.matches(
            "__(consumer_offsets|transaction_state|share_group_state|cluster_metadata)");
  }

  Terms terms() {
    String topics = topic == null ? "the topics in column 'topic'" : "topic '" + topic + "'";
    Terms terms =
        Terms.of(
                topic == null ? topics + " of " + cluster : cluster.describe(topic),
                transactional ? Guarantee.EXACTLY_ONCE : Guarantee.AT_LEAST_ONCE)
            .withHowToReset(
                topic == null || !cluster.service().describesTopics()
                    ? "delete " + topics + " and set 'receipts_topic' to a new name"
                    : "delete " + topics);
    return transactional
        ? terms.withCondition("readers set isolation.level=read_committed")
        : terms;
  }
}
