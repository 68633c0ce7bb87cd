package dev.outfall.connector.kafka.sink;

import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.kafka.client.Cluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A producer, with the fate of what it was given. One thread sends at a time. After a failure it is
 * good only for aborting and closing.
 */
final class Sender implements AutoCloseable {
  private static final Duration TRANSACTION_LIMIT = Duration.ofMinutes(5);

  private record Failed(long ordinal, Exception error) {}

  private final Cluster cluster;
  private final KafkaProducer<byte[], byte[]> producer;
  private final long patienceSeconds;
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong answered = new AtomicLong();
  private final Queue<Failed> failures = new ConcurrentLinkedQueue<>();
  private volatile boolean stalled;
  private long lastAnswered;
  private long silentSeconds;

  Sender(Destination destination, Sizes sizes, @Nullable String transactionalId) {
    cluster = destination.cluster();
    String linger = cluster.setting("linger.ms").orElse(destination.realTime() ? "0" : "20");
    Map<String, String> overrides = new HashMap<>(sizes.settings());
    if (transactionalId != null) {
      overrides.put("transactional.id", transactionalId);
    }
    producer =
        cluster.producer(
            Map.of(
                "linger.ms",
                linger,
                // A transaction's first request is often told to retry while the last one
                // completes.
                "retry.backoff.ms",
                "5",
                "transaction.timeout.ms",
                Long.toString(TRANSACTION_LIMIT.toMillis())),
            overrides);
    patienceSeconds =
        cluster
            .setting("delivery.timeout.ms")
            .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
            .orElse(cluster.patience().plusMillis(Long.parseLong(linger)))
            .toSeconds();
  }

  /** Makes a call that sends no record. */
  void call(Consumer<KafkaProducer<byte[], byte[]>> action) {
    try {
      action.accept(producer);
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  int partitions(String topic) {
    return cluster.call(() -> producer.partitionsFor(topic).size());
  }

  /**
   * Starts to send a record.
   *
   * @param ordinal its row's, or negative for a record that is no row
   */
  void send(ProducerRecord<byte[], byte[]> record, long ordinal) throws RowsRefusedException {
    try {
      Future<?> unused = producer.send(record, (where, error) -> answer(ordinal, error));
      sent.incrementAndGet();
    } catch (KafkaException | IllegalStateException e) {
      // An earlier record's failure, if there is one, says more.
      flush();
      throw explain(e);
    }
    if (!failures.isEmpty()) {
      flush();
    }
  }

  /** Returns once every record is stored. */
  void flush() throws RowsRefusedException {
    // The client's flush does not wait for the parts of a batch that it has had to split.
    while (answered.get() < sent.get() && !isOutOfReach()) {
      call(KafkaProducer::flush);
    }
    if (isOutOfReach()) {
      throw explain(new TimeoutException());
    }
    Failed first = failures.peek();
    if (first != null) {
      Failed culprit = culprit().orElseThrow(() -> explain(first.error()));
      throw RowsRefusedException.abortedBy(
          culprit.ordinal(),
          cluster.service().name() + " refuses the record: " + culprit.error().getMessage());
    }
  }

  /** Tells whether a further call would only wait in vain. */
  boolean isOutOfReach() {
    return stalled
        || failures.stream().anyMatch(failed -> failed.error() instanceof TimeoutException);
  }

  /**
   * Gives up on brokers that have long answered nothing. The client's own limit counts from each
   * record's start, and so cannot tell a dead broker from a slow one. Call it once a second.
   */
  void watch() {
    long now = answered.get();
    silentSeconds = now == lastAnswered && now < sent.get() ? silentSeconds + 1 : 0;
    lastAnswered = now;
    if (silentSeconds > patienceSeconds && !stalled) {
      stalled = true;
      close();
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private void answer(long ordinal, @Nullable Exception error) {
    if (error != null) {
      failures.add(new Failed(ordinal, error));
    }
    answered.incrementAndGet();
  }

  /**
   * Finds a row that failed by its own fault. A batch that is too large is split until it has one
   * record, which then fails before those that it drags along. An invalid record has an exception
   * of its own; a shared one is about a whole batch.
   */
  private Optional<Failed> culprit() {
    IdentityHashMap<Exception, Integer> uses = new IdentityHashMap<>();
    failures.forEach(failed -> uses.merge(failed.error(), 1, Integer::sum));
    return failures.stream()
        .filter(
            failed ->
                failed.error() instanceof RecordTooLargeException
                    || (failed.error() instanceof InvalidRecordException
                        && uses.getOrDefault(failed.error(), 0) == 1))
        .findFirst()
        .filter(failed -> failed.ordinal() >= 0);
  }

  private RuntimeException explain(Exception error) {
    return cluster.explain(
        stalled
            ? new TimeoutException("no record was acknowledged for " + patienceSeconds + " seconds")
            : failures.stream().findFirst().map(Failed::error).orElse(error));
  }
}
