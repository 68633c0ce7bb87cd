package dev.outfall.benchmarks.destination;

import com.fasterxml.jackson.core.JsonParser;
import dev.outfall.benchmarks.data.DataSet;
import dev.outfall.benchmarks.data.Order;
import dev.outfall.benchmarks.data.OrderJson;
import dev.outfall.benchmarks.data.Tally;
import dev.outfall.testkit.server.KafkaServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A new topic. */
public final class KafkaTopic implements Destination {
  private final String name = KafkaServer.newTopicName();
  private final String brokers;
  private final int partitions;
  private final DataSet expected;
  private boolean countOnly;

  public KafkaTopic(Servers servers, int partitions, DataSet expected) throws Exception {
    this.brokers = servers.brokers();
    this.partitions = partitions;
    this.expected = expected;
    try (Admin admin = admin()) {
      admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
    }
  }

  static KafkaProducer<String, String> producer(String brokers, Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", brokers);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  public KafkaProducer<String, String> producer(Map<String, Object> settings) {
    return producer(brokers, settings);
  }

  /** Returns a reader of committed records, from the first. */
  public KafkaConsumer<byte[], byte[]> consumer() {
    KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                brokers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(
        IntStream.range(0, partitions)
            .mapToObj(partition -> new TopicPartition(name, partition))
            .toList());
    return consumer;
  }

  /** Sends a row without waiting. One that is lost shows in the check of the run's destination. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void send(KafkaProducer<String, String> producer, Order order) {
    producer.send(
        new ProducerRecord<>(name, (int) (order.id() % partitions), null, OrderJson.write(order)));
  }

  /** For Kafka's performance tool, which draws its records at random and gives them no keys. */
  public KafkaTopic countingOnly() {
    countOnly = true;
    return this;
  }

  public Map<String, String> asInput() {
    return Map.of("brokers", brokers, "input", name);
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("brokers", brokers, "topic", name);
  }

  @Override
  public void check() throws IOException, InterruptedException {
    if (countOnly) {
      try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
        Destination.expect(
            expected.rows(),
            consumer.endOffsets(consumer.assignment()).values().stream()
                .mapToLong(Long::longValue)
                .sum());
      }
    } else {
      Destination.expect(expected.tally(), readWithKcat());
    }
  }

  @Override
  public void close() throws ExecutionException, InterruptedException {
    try (Admin admin = admin()) {
      admin.deleteTopics(List.of(name)).all().get();
    }
  }

  private Tally readWithKcat() throws IOException, InterruptedException {
    // With its default queue, kcat sleeps for a second whenever it is ahead of its reader.
    Process kcat =
        new ProcessBuilder(
                "kcat",
                "-C",
                "-e",
                "-q",
                "-b",
                brokers,
                "-t",
                name,
                "-f",
                "%k %s\\n",
                "-X",
                "isolation.level=read_committed",
                "-X",
                "fetch.wait.max.ms=5",
                "-X",
                "queued.min.messages=2000000",
                "-X",
                "queued.max.messages.kbytes=500000")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (JsonParser records = OrderJson.parser(kcat.getInputStream())) {
      Tally.Counter found = new Tally.Counter();
      while (records.nextToken() != null) {
        long key = OrderJson.readKey(records);
        Order order = OrderJson.read(records);
        Destination.expect(order.id(), key);
        found.add(order);
      }
      Destination.expect(0, kcat.waitFor());
      return found.tally();
    } finally {
      kcat.destroy();
    }
  }

  private Admin admin() {
    return Admin.create(Map.of("bootstrap.servers", brokers));
  }
}
