package dev.outfall.connector.kafka.sink;

import dev.outfall.api.sink.FlowId;
import dev.outfall.connector.kafka.client.Topics;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Names the transactions of lanes, and ends those that dead runs left open. */
final class Fencing {
  /** For each cluster and pipeline, whether this JVM has ended what earlier processes left open. */
  private static final Map<List<String>, AtomicBoolean> SWEPT = new ConcurrentHashMap<>();

  private final Destination destination;
  private final Topics topics;
  private final FlowId flow;

  Fencing(Destination destination, Topics topics, FlowId flow) {
    this.destination = destination;
    this.topics = topics;
    this.flow = flow;
  }

  static String transactionalId(FlowId flow, int lane) {
    return prefix(flow) + lane;
  }

  private static String prefix(FlowId flow) {
    return "outfall." + flow.key() + ".";
  }

  /**
   * Aborts the flow's open transactions. Those of the pipeline's other flows, which may since have
   * been removed, go too when none can be alive yet, or when one keeps the receipts from being
   * read. Fencing a live writer by mistake costs it a retry, and no row.
   */
  void fence() throws InterruptedException {
    String pipeline = pipelinePrefix();
    AtomicBoolean swept =
        SWEPT.computeIfAbsent(
            List.of(destination.cluster().brokers(), pipeline), unused -> new AtomicBoolean());
    synchronized (swept) {
      if (!swept.get()) {
        abort(pipeline);
        swept.set(true);
        return;
      }
    }
    abort(prefix(flow));
    ReceiptTopic receipts = new ReceiptTopic(destination, flow);
    if (receipts.exists(topics)
        && !CommittedRecords.settle(topics, List.of(receipts.partition()))) {
      abort(pipeline);
    }
  }

  /** Aborts the open transactions of all the pipeline's flows. */
  void abortPipeline() {
    abort(pipelinePrefix());
  }

  private String pipelinePrefix() {
    return "outfall." + FlowId.escape(flow.pipeline()) + ".";
  }

  private void abort(String prefix) {
    List<String> ids = open().stream().filter(id -> id.startsWith(prefix)).toList();
    if (!ids.isEmpty()) {
      // Another sink may log in as another user. A right that this flow lacks shows when it writes.
      topics.awaitUnless(topics.admin().fenceProducers(ids).all(), AuthorizationException.class);
    }
  }

  /** Returns the ids that have a transaction open; where nothing lists them, all of this flow's. */
  private List<String> open() {
    Optional<Collection<TransactionListing>> listed =
        destination.cluster().service().describesTopics()
            ? topics.awaitUnless(
                topics
                    .admin()
                    .listTransactions(
                        new ListTransactionsOptions()
                            .filterStates(List.of(TransactionState.ONGOING)))
                    .all(),
                UnsupportedVersionException.class)
            : Optional.empty();
    return listed
        .map(all -> all.stream().map(TransactionListing::transactionalId))
        .orElseGet(
            () ->
                IntStream.range(0, destination.terms().lanes())
                    .mapToObj(lane -> transactionalId(flow, lane)))
        .toList();
  }
}
