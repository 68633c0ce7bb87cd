package dev.outfall.connector.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.OutageException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.testkit.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Producers, receipts and what dead or rival writers leave behind. */
class TransactionsTest extends SinkCase {
  private static final Receipt FIRST = new Receipt(1, 0, 0, 7);
  private static final Receipt SECOND = new Receipt(1, 1, 0, 8);

  private FlowId flow() {
    return new FlowId(topic.name, "s", "s");
  }

  private ShardSink sink(String... options) throws IOException {
    PlannedSink planned = feed(0, "id", options).engine().validate().sinks().get(0);
    return (ShardSink) planned.factory().create(planned.columns());
  }

  private void commit(ShardSink sink, Receipt receipt) throws Exception {
    try (ShardTransaction transaction = sink.begin(flow(), 0)) {
      transaction.commit(receipt);
    }
  }

  /** Leaves a transaction open on each topic, as a killed process does. */
  private void die(String id, TestTopic... topics) {
    KafkaProducer<String, String> dead = topic.producer("outfall." + topic.name + "." + id);
    dead.beginTransaction();
    for (TestTopic written : topics) {
      Future<?> unused = dead.send(new ProducerRecord<>(written.name, 0, "key", "never committed"));
    }
    dead.flush();
    dead.close(Duration.ZERO);
  }

  @Test
  void keepsOneProducerForEachLaneAcrossBatches() throws Exception {
    feed(500, "id").run().succeeded();

    assertThat(topic.read("%s")).containsExactlyInAnyOrderElementsOf(ids(500));
    assertThat(receipts().read("%k")).hasSize(10).endsWith(flow().key() + "/" + topic.name + "/1");
    List<String> lanes =
        List.of(Fencing.transactionalId(flow(), 0), Fencing.transactionalId(flow(), 1));
    assertThat(TestTopic.admin().describeTransactions(lanes).all().get().values())
        .extracting(TransactionDescription::producerEpoch)
        .containsExactly(0, 0);
  }

  @Test
  void endsWhatDeadRunsLeftOpenEvenUnderAFormerName() throws Exception {
    topic.create(1, Map.of());
    die("removed.removed.3", topic);
    feed(1, "id").run().succeeded();
    assertThat(topic.read("%s")).isEqualTo(ids(1));

    die("s.s.9", topic);
    die("stopped.stopped.0", receipts());
    feed(2, "id").run().succeeded();
    assertThat(topic.read("%s")).isEqualTo(ids(2));
  }

  @Test
  void givesNoStaleReceiptFromBeforeAnOpenTransaction() throws Exception {
    try (ShardSink sink = sink("kafka.default.api.timeout.ms = 1000")) {
      assertThat(sink.receipts(flow())).isEmpty();
      sink.fence(flow());
      assertThat(List.of(topic.exists(), receipts().exists())).containsOnly(false);
      sink.prepare(flow());
      commit(sink, FIRST);
      die("other.other.0", receipts());
      commit(sink, SECOND);

      assertThatThrownBy(() -> sink.receipts(flow()))
          .isInstanceOf(OutageException.class)
          .hasMessageContaining("a transaction is open there");
      topic.producer("outfall." + topic.name + ".other.other.0").close();
      assertThat(sink.receipts(flow())).isEqualTo(Map.of(0, SECOND));
    }
  }

  @Test
  void aKeptProducerCommitsNothingOnceARivalHasTakenItsLane() throws Exception {
    try (ShardSink kept = sink();
        ShardSink rival = sink()) {
      kept.prepare(flow());
      commit(kept, FIRST);
      commit(rival, SECOND);

      assertThatThrownBy(() -> commit(kept, new Receipt(1, 1, 0, 9)))
          .isInstanceOf(OutageException.class)
          .hasMessageContaining("another writer took its place");
      assertThat(kept.receipts(flow())).isEqualTo(Map.of(0, SECOND));
    }
  }

  @Test
  void anExecutorNoticesThatAnotherHasHadItsLane() throws Exception {
    try (KafkaSink local = (KafkaSink) sink()) {
      local.prepare(flow());
      Destination onCluster =
          new Destination(
              local.destination().cluster(),
              topic.name,
              null,
              null,
              null,
              false,
              true,
              false,
              true);
      try (Lane lane = new Lane(onCluster, flow(), 0)) {
        lane.take();
        lane.sender().call(KafkaProducer::beginTransaction);
        lane.commit(FIRST);
        assertThat(lane.isStillHeld()).isTrue();

        commit(local, SECOND);
        assertThat(lane.isStillHeld()).isFalse();
      }
    }
  }

  @Test
  void refusesToGoOnInAnotherTopic() throws Exception {
    feed(1, "id").run().succeeded();
    TestTopic other = new TestTopic().create(1, Map.of());

    assertThat(
            feedWith(
                    2,
                    "id",
                    "brokers = '%s', topic = '%s'".formatted(topic.server.brokers(), other.name))
                .run()
                .refused())
        .contains("but now points at topic '" + other.name + "'");
  }

  @Test
  void refusesAReceiptOfANewerFormat() throws Exception {
    feed(1, "id").run().succeeded();
    topic
        .server
        .kcat()
        .produce(
            receipts().name,
            List.of(flow().key() + "/" + topic.name + "/0 {\"format\":2}"),
            "-K",
            " ");

    assertThat(pipeline.run().refused()).contains("cannot read the receipt", "a newer Outfall");
  }

  @Test
  void reportsALostBrokerSoonAndDeliversOnceWhenItIsBack() throws Exception {
    feed(200, "id", "kafka.default.api.timeout.ms = 1000");
    try {
      assertThat(
              pipeline
                  .run(Fault.at(Step.AFTER_BEGIN, 3, topic.server::stop))
                  .failed(Failure.Kind.OUTAGE))
          .contains("Kafka at " + topic.server.brokers() + " did not answer in time");
    } finally {
      topic.server.start();
    }

    feed(200, "id").run().succeeded();
    assertThat(topic.read("%s")).containsExactlyInAnyOrderElementsOf(ids(200));
  }
}
