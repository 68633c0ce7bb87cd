package dev.outfall.connector.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.Outcome;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.SchemaRegistryStandIn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the sink's records look like to another client. */
class RecordsTest extends SinkCase {
  @Test
  void partitionsByKeyAsOtherClientsDoAndKeepsEachKeysOrder() throws Exception {
    feed(200, "id % 20 AS k, id", "primary_key = 'k'", "partitions = 5").run().succeeded();

    TestTopic control = new TestTopic().create(5, Map.of());
    List<String> records =
        IntStream.range(0, 200)
            .mapToObj(id -> "{\"k\":%d} {\"k\":%d,\"id\":%d}".formatted(id % 20, id % 20, id))
            .toList();
    topic.server.kcat().produce(control.name, records, "-K", " ", "-X", "partitioner=murmur2");
    assertThat(byKey(topic)).hasSize(20).isEqualTo(byKey(control));
    assertVerified();
  }

  private static Map<String, List<String>> byKey(TestTopic topic) throws Exception {
    return topic.read("%p %k\t%s").stream()
        .collect(Collectors.groupingBy(line -> line.substring(0, line.indexOf('\t'))));
  }

  @Test
  void upsertsIntoACompactedTopic() throws Exception {
    feed(102, "id % 2 AS k, id", "type = 'upsert'", "primary_key = 'k'").run().succeeded();

    assertThat(topic.setting("cleanup.policy")).isEqualTo("compact");
    assertThat(topic.read("%k %s").stream().filter(record -> record.startsWith("{\"k\":1}")))
        .containsExactly("{\"k\":1} {\"k\":1,\"id\":99}", "{\"k\":1} {\"k\":1,\"id\":101}");
    assertVerified();
  }

  @Test
  void sendsCsvWithConstantHeadersAndThoseOfAColumn() throws Exception {
    feed(
            2,
            "id, IF(id = 0, 'a;b', NULL) AS name, map('n', string(id), 'none', NULL) AS tags",
            "format = 'csv', delimiter = ';', primary_key = 'id'",
            "headers_column = 'tags', header.Origin = 'shop'")
        .run()
        .succeeded();

    assertThat(topic.read("%k|%s|%h"))
        .containsExactly("0|0;\"a;b\"|n=0,none=NULL,Origin=shop", "1|1;|n=1,none=NULL,Origin=shop");
    assertVerified();
  }

  @Test
  void sendsPreparedColumnsUnchanged() throws Exception {
    feed(
            3,
            """
            IF(id = 0, NULL, concat('k', id)) AS key, IF(id = 1, NULL, binary('é v')) AS value,
            IF(id = 0, NULL, array(named_struct('key', 'h', 'value', binary('1')),
                                   named_struct('key', 'h', 'value', binary('2')))) AS headers
            """,
            "format = 'bytes'")
        .run()
        .succeeded();

    assertThat(topic.read("%k|%S|%s|%h"))
        .containsExactlyInAnyOrder("NULL|4|é v|", "k1|-1|NULL|h=1,h=2", "k2|4|é v|h=1,h=2");
    assertVerified();
  }

  @Test
  void takesALoneColumnAsTheValue() throws Exception {
    feed(1, "concat('line ', id) AS key", "format = 'text'").run().succeeded();

    assertThat(topic.read("%k|%s")).containsExactly("NULL|line 0");
    assertVerified();
  }

  @Test
  void saysThatItLeavesOutWhereARecordWasRead() throws Exception {
    Outcome outcome =
        feed(
                1,
                "binary('k') AS key, binary('v') AS value, 'old' AS topic, 7 AS partition,"
                    + " id AS offset, now() AS timestamp, 0 AS timestampType",
                "format = 'bytes'")
            .run()
            .succeeded();

    assertThat(outcome.console()).contains("(topic, partition, offset, timestamp, timestampType)");
    assertThat(topic.read("%p|%k|%s")).containsExactly("0|k|v");
    assertUnknown("select only key, value and headers");
  }

  @Test
  void routesByTheTopicColumnAndSetsAsideARowThatNamesNone() throws Exception {
    TestTopic small = new TestTopic().create(1, Map.of("max.message.bytes", "200"));
    String topics =
        "CASE id WHEN 0 THEN NULL WHEN 1 THEN 'no good' WHEN 2 THEN '%s' WHEN 3 THEN '%s' ELSE '%s' END"
            .formatted(receipts().name, topic.name, small.name);
    feedWith(
            40,
            "id, " + topics + " AS topic",
            "brokers = '" + topic.server.brokers() + "', on_error = 'dead_letter'")
        .run()
        .succeeded();

    assertThat(topic.read("%s")).containsExactly("{\"id\":3}");
    assertThat(small.read("%s")).isEqualTo(ids(40).subList(4, 40));
    assertThat(reasons()).hasSize(3).allMatch(reason -> reason.startsWith("column 'topic' "));
    assertUnknown("name their own topics");
  }

  @Test
  void marksRepeatsWithAStableIdAndVerifiesWithoutThem() throws Exception {
    feed(
        20,
        "string(id) AS value, map('outfall-id', 'theirs') AS headers",
        "format = 'text', guarantee = 'at-least-once', partitions = 3");
    pipeline.run(Fault.outage(Step.AFTER_WRITE, 1)).succeeded();

    List<String> records = topic.read("%p %s %h");
    assertThat(records)
        .hasSize(40)
        .allMatch(line -> line.matches("\\d \\d+ outfall-id=\\w+-0-\\d+"));
    assertThat(Set.copyOf(records)).hasSize(20);
    assertThat(receipts().exists()).isFalse();
    assertThat(pipeline.lines("SELECT count(*), count(DISTINCT value) FROM s"))
        .containsExactly("20|20");
    assertUnknown("column 'headers' reads back");
  }

  @Test
  void passesRecordsOnInRealTimeWithIds() throws Exception {
    TestTopic input = new TestTopic().create(1, Map.of());
    pipeline.sql(
        """
        CREATE SOURCE raw WITH (connector = 'kafka', brokers = '%1$s', topic = '%2$s');
        CREATE SINK s FROM raw WITH (connector = 'kafka', brokers = '%1$s', topic = '%3$s',
                                     format = 'bytes', trigger = 'real_time')
        """
            .formatted(topic.server.brokers(), input.name, topic.name));

    try (TestPipeline.Running running = pipeline.start()) {
      topic.server.kcat().produce(input.name, List.of("k:v"), "-K:");
      await().atMost(Duration.ofSeconds(30)).until(() -> !topic.read("%s").isEmpty());
      running.stop().succeeded();
    }

    assertThat(topic.read("%k %s %h")).singleElement().asString().startsWith("k v outfall-id=");
  }

  @Test
  void keepsAvroKeysStableWhenAColumnIsAdded() throws Exception {
    try (SchemaRegistryStandIn registry = new SchemaRegistryStandIn()) {
      String avro =
          "format = 'avro', primary_key = 'k', schema.registry = '" + registry.url() + "'";
      feed(1, "'same' AS k, id", avro).run().succeeded();
      feed(2, "'same' AS k, id, 1.5D AS added", avro).run().succeeded();

      assertThat(registry.versions(topic.name + "-key")).hasSize(1);
      assertThat(registry.versions(topic.name + "-value")).hasSize(2);
      List<String> decoded = new ArrayList<>();
      Set<String> keys = new HashSet<>();
      for (ConsumerRecord<byte[], byte[]> record : topic.records(2)) {
        keys.add(HexFormat.of().formatHex(record.key()));
        decoded.add(decode(registry, record.key()) + " " + decode(registry, record.value()));
      }
      assertThat(keys).hasSize(1);
      assertThat(decoded)
          .containsExactly(
              "{\"k\": \"same\"} {\"k\": \"same\", \"id\": 0}",
              "{\"k\": \"same\"} {\"k\": \"same\", \"id\": 1, \"added\": 1.5}");
      assertVerified();
    }
  }

  @Test
  void stopsBeforeWritingIfTheRegistryRefusesTheSchema() throws Exception {
    try (SchemaRegistryStandIn registry = new SchemaRegistryStandIn()) {
      registry.register(topic.name + "-value", Schema.create(Schema.Type.STRING));

      assertThat(
              feed(1, "id", "format = 'avro', schema.registry = '" + registry.url() + "'")
                  .run()
                  .refused())
          .contains(topic.name + "-value");
      assertThat(topic.read("%s")).isEmpty();
    }
  }

  private static Object decode(SchemaRegistryStandIn registry, byte[] message) throws IOException {
    assertThat(message[0]).isZero();
    return new GenericDatumReader<>(registry.schema(ByteBuffer.wrap(message).getInt(1)))
        .read(null, DecoderFactory.get().binaryDecoder(message, 5, message.length - 5, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          id | format = 'text' | sends STRING or BINARY, not BIGINT
          'a' AS value, id | format = 'text' | column 'id': with format 'text', a record has no place
          'a' AS value, 1 AS partition | format = 'text' | column 'partition'
          'a' AS a, 'b' AS b | format = 'bytes' | no column is left for the records' value
          'a' AS key, 'b' AS value | format = 'text', primary_key = 'value' | one column is the whole key
          'a' AS value, 'b' AS headers | format = 'text' | headers cannot be of type STRING
          id | headers_column = 'tags' | there is no column 'tags'
          id | 'header.outfall-id' = 'x' | is the sink's own
          id | delimiter = ';' | applies only to CSV
          id | format = 'avro' | need the option 'schema.registry'
          """)
  void refusesWhatHasNoPlaceInARecord(String columns, String options, String problem)
      throws Exception {
    assertThat(feed(1, columns, options).problems().toString()).contains(problem);
  }

  @Test
  void needsATopicThatIsNotTheReceipts() throws Exception {
    assertThat(feedWith(1, "id", "brokers = 'localhost:1'").problems().toString())
        .contains("needs the option 'topic'");
    assertThat(feed(1, "id", "receipts_topic = '" + topic.name + "'").problems().toString())
        .contains("is reserved for receipts");
  }
}
