package dev.outfall.connector.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.KafkaServer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records and topics that Kafka will not take. */
class LimitsTest extends SinkCase {
  private static final String DEAD_LETTERS = "on_error = 'dead_letter'";

  @Test
  void fitsItsBatchesToASmallTopicAndSetsAsideWhatCannotFit() throws Exception {
    topic.create(1, Map.of("max.message.bytes", "1000"));

    feed(100, "id, repeat('x', IF(id = 7, 1000, 300)) AS pad", DEAD_LETTERS).run().succeeded();

    assertThat(topic.read("%o")).hasSize(99);
    assertThat(reasons())
        .singleElement()
        .asString()
        .contains("the topic's max.message.bytes allows 1000; column 'pad' has 1000");
    assertVerified();
  }

  @Test
  void sendsAsLargeARecordAsTheTopicTakesUnlessTheClientIsLimited() throws Exception {
    topic.create(1, Map.of("max.message.bytes", "3000000"));
    String large = "repeat('x', 2000000) AS value";

    assertThat(feed(1, large, "format = 'text', kafka.max.request.size = 500000").run().refused())
        .contains("'kafka.max.request.size' allows 500000");
    feed(1, large, "format = 'text'").run().succeeded();

    assertThat(topic.read("%S")).containsExactly("2000000");
  }

  @ParameterizedTest
  @CsvSource({"max.message.bytes, 280000", "cleanup.policy, compact"})
  void setsAsideTheRecordThatTheBrokerRefusesAndSendsTheRestOnce(String setting, String value)
      throws Exception {
    int size = setting.equals("cleanup.policy") ? 1 : 300_000;
    feed(
            4,
            "IF(id = 2, NULL, string(id)) AS key, repeat('x', IF(id = 2, "
                + size
                + ", 1)) AS value",
            "format = 'text'",
            DEAD_LETTERS)
        .run(Fault.at(Step.AFTER_BEGIN, 1, () -> topic.set(setting, value)))
        .succeeded();

    assertThat(topic.read("%k")).containsExactlyInAnyOrder("0", "1", "3");
    assertThat(reasons()).singleElement().asString().startsWith("Kafka refuses the record: ");
  }

  @Test
  void needsKeysForACompactedTopic() throws Exception {
    topic.create(1, Map.of("cleanup.policy", "compact"));
    assertThat(feed(2, "'v' AS value", "format = 'text'").run().refused())
        .contains("is compacted", "set primary_key");

    feed(2, "'v' AS value, IF(id = 0, NULL, 'k') AS key", "format = 'text'", DEAD_LETTERS)
        .run()
        .succeeded();

    assertThat(topic.read("%k")).containsExactly("k");
    assertThat(reasons()).singleElement().asString().contains("it has no key");
    assertUnknown("keeps only each key's last record");
  }

  @Test
  void verifyNamesAForeignRecordAndKnowsWhenRecordsHaveExpired() throws Exception {
    feed(2, "id").run().succeeded();
    topic.server.kcat().produce(topic.name, List.of("not JSON"));

    assertThat(pipeline.verify("s").unexpectedRows())
        .singleElement()
        .asString()
        .startsWith("partition 0, offset ");

    TestTopic.admin()
        .deleteRecords(Map.of(new TopicPartition(topic.name, 0), RecordsToDelete.beforeOffset(1)))
        .all()
        .get();
    assertUnknown("oldest records have expired");
  }

  @Test
  void refusesAReceiptsTopicThatWouldForget() throws Exception {
    TestTopic forgetful = new TestTopic().create(1, Map.of("cleanup.policy", "compact,delete"));

    assertThat(feed(1, "id", "receipts_topic = '" + forgetful.name + "'").run().refused())
        .contains("would lose receipts", "'compact,delete'");
  }

  @Test
  void saysWhyATopicCannotBeCreated() {
    assertThat(feed(1, "id", "replication_factor = 3").run().refused())
        .contains("cannot create the topic", "replication factor");
  }

  @Test
  void needsOnlyTheDocumentedRightsAndNamesAMissingOne() throws Exception {
    topic.create(1, Map.of());
    receipts().create(1, Map.of("cleanup.policy", "compact"));
    allow(ResourceType.TOPIC, topic.name, AclOperation.DESCRIBE);
    allow(ResourceType.TOPIC, receipts().name, AclOperation.READ);
    allow(ResourceType.TOPIC, receipts().name, AclOperation.WRITE);
    allow(ResourceType.TRANSACTIONAL_ID, "outfall." + topic.name + ".s.s.0", AclOperation.WRITE);
    feedWith(
        1,
        "id",
        TestPipeline.options(
            Map.of(
                "brokers",
                topic.server.saslBrokers(),
                "topic",
                topic.name,
                "kafka.security.protocol",
                "SASL_PLAINTEXT",
                "kafka.sasl.username",
                KafkaServer.USER,
                "kafka.sasl.password",
                topic.server.password())));

    assertThat(pipeline.run().failed(Failure.Kind.OUTAGE)).contains("denied access", topic.name);
    allow(ResourceType.TOPIC, topic.name, AclOperation.WRITE);
    pipeline.run().succeeded();

    assertThat(topic.read("%s")).isEqualTo(ids(1));
  }

  private static void allow(ResourceType type, String name, AclOperation operation)
      throws Exception {
    AclBinding rule =
        new AclBinding(
            new ResourcePattern(type, name, PatternType.LITERAL),
            new AccessControlEntry(
                "User:" + KafkaServer.USER, "*", operation, AclPermissionType.ALLOW));
    TestTopic.admin().createAcls(List.of(rule)).all().get();
    TestTopic.until(
        () -> !TestTopic.admin().describeAcls(rule.toFilter()).values().get().isEmpty());
  }
}
