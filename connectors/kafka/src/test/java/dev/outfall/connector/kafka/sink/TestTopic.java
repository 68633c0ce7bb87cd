package dev.outfall.connector.kafka.sink;

import static org.awaitility.Awaitility.await;

import dev.outfall.testkit.server.KafkaServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A topic of the test broker, handled with Kafka's own clients and read with kcat. */
final class TestTopic {
  private static Admin admin;

  final KafkaServer server;
  final String name;

  TestTopic() throws Exception {
    this(KafkaServer.newTopicName());
  }

  TestTopic(String name) throws Exception {
    this.server = KafkaServer.shared();
    this.name = name;
  }

  static synchronized Admin admin() throws Exception {
    if (admin == null) {
      admin = Admin.create(Map.of("bootstrap.servers", KafkaServer.shared().brokers()));
    }
    return admin;
  }

  static void until(Callable<Boolean> condition) {
    await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(5)).until(condition);
  }

  boolean exists() throws Exception {
    return admin().listTopics().names().get().contains(name);
  }

  TestTopic create(int partitions, Map<String, String> settings) throws Exception {
    admin()
        .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
        .all()
        .get();
    until(this::exists);
    return this;
  }

  void delete() throws Exception {
    admin().deleteTopics(List.of(name)).all().get();
    until(() -> !exists());
  }

  /** Takes all other rights from {@link KafkaServer#USER}, until the result is closed. */
  AutoCloseable allowOnlyReading() throws Exception {
    ResourcePattern pattern = new ResourcePattern(ResourceType.TOPIC, name, PatternType.LITERAL);
    List<AclBinding> rules =
        Stream.of(AclOperation.READ, AclOperation.DESCRIBE_CONFIGS)
            .map(
                right ->
                    new AccessControlEntry(
                        "User:" + KafkaServer.USER, "*", right, AclPermissionType.ALLOW))
            .map(entry -> new AclBinding(pattern, entry))
            .toList();
    AclBindingFilter all = new AclBindingFilter(pattern.toFilter(), AccessControlEntryFilter.ANY);
    admin().createAcls(rules).all().get();
    until(() -> admin().describeAcls(all).values().get().size() == rules.size());
    return () -> {
      admin().deleteAcls(List.of(all)).all().get();
      until(() -> admin().describeAcls(all).values().get().isEmpty());
    };
  }

  String setting(String key) throws Exception {
    return admin()
        .describeConfigs(List.of(resource()))
        .all()
        .get()
        .get(resource())
        .get(key)
        .value();
  }

  void set(String key, String value) throws Exception {
    AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    admin().incrementalAlterConfigs(Map.of(resource(), List.of(change))).all().get();
    until(() -> setting(key).equals(value));
  }

  List<TopicPartition> partitions() throws Exception {
    return admin()
        .describeTopics(List.of(name))
        .allTopicNames()
        .get()
        .get(name)
        .partitions()
        .stream()
        .map(partition -> new TopicPartition(name, partition.partition()))
        .toList();
  }

  /** Returns the committed records in kcat's format, once no transaction is open. */
  List<String> read(String format) throws Exception {
    if (!exists()) {
      return List.of();
    }
    until(() -> end(IsolationLevel.READ_COMMITTED) == end(IsolationLevel.READ_UNCOMMITTED));
    return server.kcat().consume(name, format);
  }

  /** Reads committed records that are not text, until there are so many. */
  List<ConsumerRecord<byte[], byte[]>> records(int count) throws Exception {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", server.brokers(), "isolation.level", "read_committed"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(partitions());
      consumer.seekToBeginning(partitions());
      until(
          () -> {
            consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            return records.size() >= count;
          });
    }
    return records;
  }

  /** Returns a transactional producer, which has fenced any other of its id. */
  KafkaProducer<String, String> producer(String id) {
    KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", server.brokers(), "transactional.id", id),
            new StringSerializer(),
            new StringSerializer());
    producer.initTransactions();
    return producer;
  }

  private long end(IsolationLevel isolation) throws Exception {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    partitions().forEach(partition -> latest.put(partition, OffsetSpec.latest()));
    return admin()
        .listOffsets(latest, new ListOffsetsOptions(isolation))
        .all()
        .get()
        .values()
        .stream()
        .mapToLong(found -> found.offset())
        .sum();
  }

  private ConfigResource resource() {
    return new ConfigResource(ConfigResource.Type.TOPIC, name);
  }
}
