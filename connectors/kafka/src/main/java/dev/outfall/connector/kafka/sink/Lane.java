package dev.outfall.connector.kafka.sink;

import dev.outfall.api.OutageException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.kafka.client.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * The producer of one lane, kept from batch to batch. It remembers the lane's receipt: whoever else
 * writes that receipt fences this producer first, which then commits nothing more.
 */
final class Lane implements AutoCloseable {
  private static final Duration BETWEEN_TOPIC_CHECKS = Duration.ofSeconds(2);

  private final Destination destination;
  private final ReceiptTopic receipts;
  private final int number;
  private final String id;
  private final Map<String, Target> targets = new HashMap<>();
  private final String topicId;
  private final Sizes sizes;
  private final Sender sender;
  private @Nullable Topics topics;
  private @Nullable Receipt receipt;
  private List<Long> epoch = List.of();
  private long topicCheckedAt = System.nanoTime();

  /** Makes the producer, which does nothing until {@link #take}. */
  Lane(Destination destination, FlowId flow, int number) {
    this.destination = destination;
    this.receipts = new ReceiptTopic(destination, flow);
    this.number = number;
    this.id = Fencing.transactionalId(flow, number);
    try {
      Target target = destination.topic() == null ? null : existing(destination.topic());
      topicId = target == null ? "" : target.id();
      sizes = Sizes.of(destination.cluster(), target);
      sender = new Sender(destination, sizes, destination.transactional() ? id : null);
    } catch (RuntimeException e) {
      disconnect();
      throw e;
    }
  }

  /**
   * Fences the lane's last writer. Only after that is the receipt final, and so it is read then.
   */
  void take() {
    if (destination.transactional()) {
      fenceLastWriter();
      epoch = destination.lanesMove() ? currentEpoch() : List.of();
      receipt = receipts.read(topics(), topicId).get(number);
    }
    if (!destination.lanesMove()) {
      disconnect();
    }
  }

  /**
   * Tells whether the remembered receipt still holds. On a Spark cluster another executor has often
   * had the lane meanwhile, and to learn that from a failed commit would cost a retry of the batch.
   */
  boolean isStillHeld() {
    return !destination.transactional()
        || (hasSameTopic()
            && (!destination.lanesMove() || (!epoch.isEmpty() && epoch.equals(currentEpoch()))));
  }

  /** A producer would go on quietly in a topic that was deleted and made again. */
  private boolean hasSameTopic() {
    String topic = destination.topic();
    if (topic == null
        || topicId.isEmpty()
        || System.nanoTime() - topicCheckedAt < BETWEEN_TOPIC_CHECKS.toNanos()) {
      return true;
    }
    topicCheckedAt = System.nanoTime();
    return topics()
        .describe(topic)
        .filter(found -> Target.idOf(destination, found).equals(topicId))
        .isPresent();
  }

  Optional<Receipt> receipt() {
    return Optional.ofNullable(receipt);
  }

  Sender sender() {
    return sender;
  }

  Sizes sizes() {
    return sizes;
  }

  /** Describes a topic, which is created if a row is the first to name it. */
  Target target(String topic) throws InterruptedException {
    Target target = targets.get(topic);
    if (target == null) {
      target = Target.ensure(destination, topics(), topic);
      targets.put(topic, target);
    }
    return target;
  }

  /** Sends the marker last, so that it keeps readers of the receipts waiting for the least time. */
  void commit(Receipt next) throws RowsRefusedException {
    sender.send(receipts.marker(number, next, topicId), -1);
    sender.call(KafkaProducer::commitTransaction);
    receipt = next;
  }

  @Override
  public void close() {
    sender.close();
    disconnect();
  }

  private void fenceLastWriter() {
    try {
      sender.call(KafkaProducer::initTransactions);
    } catch (OutageException e) {
      throw new OutageException(
          e.getMessage(),
          "if the cluster is up and has fewer than 3 brokers, lower their"
              + " transaction.state.log.replication.factor and transaction.state.log.min.isr",
          e);
    }
  }

  private Target existing(String topic) {
    Target target =
        Target.find(destination, topics(), topic)
            .orElseThrow(() -> new OutageException("the topic '" + topic + "' has vanished", null));
    targets.put(topic, target);
    return target;
  }

  /** Returns what changes when the lane is taken; nothing if the service does not tell. */
  private List<Long> currentEpoch() {
    if (!destination.cluster().service().describesTopics()) {
      return List.of();
    }
    return topics()
        .awaitUnless(
            topics().admin().describeTransactions(List.of(id)).description(id),
            UnsupportedVersionException.class)
        .map(state -> List.of(state.producerId(), (long) state.producerEpoch()))
        .orElse(List.of());
  }

  private Topics topics() {
    if (topics == null) {
      topics = new Topics(destination.cluster());
    }
    return topics;
  }

  private void disconnect() {
    if (topics != null) {
      topics.close();
      topics = null;
    }
  }
}
