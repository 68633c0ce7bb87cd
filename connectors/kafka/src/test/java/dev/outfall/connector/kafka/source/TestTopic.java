package dev.outfall.connector.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.outfall.testkit.server.KafkaServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic of the test broker, which is written and changed with Kafka's plain clients. */
final class TestTopic {
  private static Admin admin;

  final String name = KafkaServer.newTopicName();

  TestTopic(int partitions) throws Exception {
    create(partitions);
  }

  static String brokers() throws Exception {
    return KafkaServer.shared().brokers();
  }

  static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  /** Returns a producer in a transaction that has just begun. */
  static KafkaProducer<byte[], byte[]> transaction() throws Exception {
    KafkaProducer<byte[], byte[]> producer =
        producer("transactional.id", UUID.randomUUID().toString());
    producer.initTransactions();
    producer.beginTransaction();
    return producer;
  }

  ProducerRecord<byte[], byte[]> record(int partition, String value) {
    return new ProducerRecord<>(name, partition, null, bytes(value));
  }

  ProducerRecord<byte[], byte[]> record(Long millis, String key, String value, Header... headers) {
    return new ProducerRecord<>(name, 0, millis, bytes(key), bytes(value), List.of(headers));
  }

  void send(int partition, String... values) throws Exception {
    send(Stream.of(values).map(value -> record(partition, value)).toList());
  }

  void send(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
    try (KafkaProducer<byte[], byte[]> producer = producer("enable.idempotence", "false")) {
      for (var sent : records.stream().map(producer::send).toList()) {
        sent.get();
      }
    }
  }

  /** Waits for a transaction's marker, which the broker writes after it has answered. */
  void awaitStableEnd(int partition, long offset) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .ignoreExceptions()
        .until(() -> stableEnd(partition) == offset);
  }

  void expireBefore(int partition, long offset) throws Exception {
    admin()
        .deleteRecords(
            Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(offset)))
        .all()
        .get();
  }

  void growTo(int partitions) throws Exception {
    admin().createPartitions(Map.of(name, NewPartitions.increaseTo(partitions))).all().get();
    awaitStableEnd(partitions - 1, 0);
  }

  void delete() throws Exception {
    admin().deleteTopics(List.of(name)).all().get();
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(() -> !admin().listTopics().names().get().contains(name));
  }

  void create(int partitions) throws Exception {
    // Some tests write old timestamps, which must not expire.
    NewTopic topic =
        new NewTopic(name, partitions, (short) 1).configs(Map.of("retention.ms", "-1"));
    admin().createTopics(List.of(topic)).all().get();
    for (int partition = 0; partition < partitions; partition++) {
      awaitStableEnd(partition, 0);
    }
  }

  private long stableEnd(int number) throws Exception {
    TopicPartition partition = new TopicPartition(name, number);
    return admin()
        .listOffsets(
            Map.of(partition, OffsetSpec.latest()),
            new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
        .partitionResult(partition)
        .get()
        .offset();
  }

  private static KafkaProducer<byte[], byte[]> producer(String setting, String value)
      throws Exception {
    return new KafkaProducer<>(
        Map.of(
            "bootstrap.servers",
            brokers(),
            "enable.metrics.push",
            "false",
            "retry.backoff.ms",
            "5",
            "max.in.flight.requests.per.connection",
            "1",
            setting,
            value),
        new ByteArraySerializer(),
        new ByteArraySerializer());
  }

  private static synchronized Admin admin() throws Exception {
    if (admin == null) {
      admin = Admin.create(Map.of("bootstrap.servers", brokers(), "retry.backoff.ms", "5"));
    }
    return admin;
  }
}
