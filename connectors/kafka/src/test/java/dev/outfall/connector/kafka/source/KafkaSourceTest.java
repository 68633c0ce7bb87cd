package dev.outfall.connector.kafka.source;

import static dev.outfall.connector.kafka.source.TestTopic.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.KafkaServer;
import dev.outfall.testkit.server.Kcat;
import dev.outfall.testkit.server.SchemaRegistryStandIn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs whole pipelines. */
class KafkaSourceTest {
  private static final long NOON = Instant.parse("2024-03-31T12:00:00.123Z").toEpochMilli();

  @TempDir Path folder;

  /** Returns a pipeline of one source, whose WITH clause gets the connection at its {@code %s}. */
  private TestPipeline pipeline(String topics, String source) throws Exception {
    String connection =
        "connector = 'kafka', brokers = '%s', topic = '%s'".formatted(TestTopic.brokers(), topics);
    return new TestPipeline(folder)
        .sql(
            "CREATE SOURCE s "
                + source.formatted(connection)
                + "; CREATE SINK out FROM s WITH (connector = 'memory')");
  }

  private static Header header(String name, String value) {
    return new RecordHeader(name, bytes(value));
  }

  @Test
  void withNoColumnsItHasSparksAndGainsHeadersOnRequest() throws Exception {
    TestTopic topic = new TestTopic(1);
    topic.send(List.of(topic.record(NOON, "k", "v")));
    pipeline(topic.name, "WITH (%s)").run().succeeded();
    topic.send(List.of(topic.record(NOON, null, null, header("h", "1"), header("h", null))));
    TestPipeline pipeline = pipeline(topic.name, "WITH (%s, includeHeaders = true)");

    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM out ORDER BY `offset`"))
        .containsExactly(
            "k|v|" + topic.name + "|0|0|2024-03-31 12:00:00.123|0|NULL",
            "NULL|NULL|" + topic.name + "|0|1|2024-03-31 12:00:00.123|0|[{h, 1}, {h, null}]");
  }

  @Test
  void aBadRecordStopsTheRunOrBecomesADeadLetterWithItsPosition() throws Exception {
    TestTopic topic = new TestTopic(1);
    topic.send(
        List.of(
            topic.record(NOON, "a", "{\"id\":1,\"_offset\":9}", header("h", "1"), header("h", "2")),
            topic.record(NOON, "b", "{\"id\":\"x\"}"),
            topic.record(NOON, "c", null),
            new ProducerRecord<>(topic.name, new byte[] {-1, -2}),
            new ProducerRecord<>(topic.name, new byte[] {-1}, bytes("{\"id\":4}")),
            topic.record(NOON, null, "{\"id\":5}"),
            topic.record(NOON, "g", "{\"id\":6}")));
    String source =
        "(_key STRING NOT NULL, id INT, _headers MAP<STRING, STRING>, _partition INT, _offset"
            + " BIGINT, _timestamp TIMESTAMP) WITH (%s";

    assertThat(pipeline(topic.name, source + ")").run().refused())
        .contains(
            "topic " + topic.name + ", partition 0, offset 1: column 'id': 'x'", "dead_letter")
        .doesNotContain("mend");

    TestPipeline pipeline = pipeline(topic.name, source + ", on_error = 'dead_letter')");
    pipeline.run().succeeded();
    assertThat(pipeline.lines("SELECT * FROM out ORDER BY id"))
        .containsExactly(
            "a|1|{h -> 2}|0|0|2024-03-31 12:00:00.123", "g|6|NULL|0|6|2024-03-31 12:00:00.123");
    assertThat(
            pipeline.lines(
                "SELECT right(position, 8), record, reason FROM dead_letters ORDER BY 1"))
        .containsExactly(
            "offset 1|{\"id\":\"x\"}|column 'id': 'x' is not a valid INT",
            "offset 2||the record is a tombstone: it has no value for the key 'c'",
            "offset 3|//4=|the record is not UTF-8 text (a dead letter holds it as Base64)",
            "offset 4|{\"id\":4}|column '_key': the bytes are not UTF-8 text",
            "offset 5|{\"id\":5}|column '_key': no value, but it is declared NOT NULL");
  }

  @Test
  void twoRunsFromLatestReadWhatArrivedBetweenThem() throws Exception {
    TestTopic rides = new TestTopic(2);
    TestTopic more = new TestTopic(1);
    Kcat kcat = KafkaServer.shared().kcat();
    kcat.produce(rides.name, List.of("0, old"));
    TestPipeline pipeline =
        pipeline(
            rides.name + ", " + more.name,
            "(id INT, _topic STRING, zone STRING) WITH (%s, scan.startup.mode = 'latest') FORMAT"
                + " PLAIN ENCODE CSV (delimiter = ', ')");
    pipeline.run().succeeded();

    kcat.produce(rides.name, List.of("1, north,east", "2, \"a, b\""));
    kcat.produce(more.name, List.of("3, "));
    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM out ORDER BY id"))
        .containsExactly(
            "1|" + rides.name + "|north,east",
            "2|" + rides.name + "|a, b",
            "3|" + more.name + "|NULL");
    assertThat(pipeline.status().sources().get(0).lagRows()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          (key STRING, value STRING) WITH (%s, format = 'text'); a|{"id":1} b|NULL
          (_key STRING, id INT) WITH (%s, on_tombstone = 'keep'); a|1 b|NULL
          (_key STRING, id INT) WITH (%s, on_tombstone = 'skip'); a|1
          (_key STRING) WITH (%s);                                a b
          """)
  void aTombstoneIsARowOrLeftOutWhereThatIsAskedFor(String source, String rows) throws Exception {
    TestTopic topic = new TestTopic(1);
    topic.send(List.of(topic.record(NOON, "a", "{\"id\":1}"), topic.record(NOON, "b", null)));

    assertThat(pipeline(topic.name, source).lines("SELECT * FROM s"))
        .containsExactly(rows.split(" ", -1));
  }

  @Test
  void decodesAvroByEachRecordsOwnSchema() throws Exception {
    TestTopic topic = new TestTopic(1);
    Schema first = SchemaBuilder.record("Order").fields().requiredInt("id").endRecord();
    Schema second =
        SchemaBuilder.record("Order")
            .fields()
            .optionalString("shop")
            .requiredLong("id")
            .endRecord();
    try (SchemaRegistryStandIn registry = new SchemaRegistryStandIn()) {
      topic.send(
          List.of(
              avro(topic, registry, first, 1),
              avro(topic, registry, second, "north", 2L),
              topic.record(0, "{\"id\":9}"),
              avro(topic, registry, first, 3)));
      TestPipeline pipeline =
          pipeline(
              topic.name,
              "(_offset BIGINT, id BIGINT, shop STRING) WITH (%s, on_error = 'dead_letter') FORMAT"
                  + " PLAIN ENCODE AVRO (schema.registry = '"
                  + registry.url()
                  + "')");

      pipeline.run().succeeded();

      assertThat(pipeline.lines("SELECT * FROM out ORDER BY id"))
          .containsExactly("0|1|NULL", "1|2|north", "3|3|NULL");
      assertThat(pipeline.lines("SELECT record FROM dead_letters")).containsExactly("{\"id\":9}");
    }
  }

  @Test
  void aMissingTopicIsNamedWithTheNearestOne() throws Exception {
    String name = new TestTopic(1).name;

    assertThat(pipeline(name.replace("topic", "to_pic"), "WITH (%s)").run().refused())
        .contains("has no topic 'to_pic", "did you mean '" + name + "'?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          WITH (%s, format = 'json');                          needs declared columns
          (a INT, _offset INT) WITH (%s);                      declare it as BIGINT
          (a INT, _headers ARRAY<STRING>) WITH (%s);           MAP<STRING, BINARY>
          (key INT, value STRING) WITH (%s, format = 'text');  STRING or BINARY
          (a INT, b INT) WITH (%s, format = 'text');           fills one column, not [a, b]
          (a INT) WITH (%s, format = 'bytes');                 use format 'text'
          (a INT) WITH (%s, includeHeaders = true);            declare the column _headers
          (a INT) WITH (%s, format = 'csv', header = true);    has no header
          (a INT) WITH (%s, format = 'avro');                  schema.registry
          (a INT) WITH (%s, schema.registry = 'http://localhost'); only to Avro
          (a INT) WITH (%s, startingOffsets = 'newest');       no place to start
          """)
  void refusesWhatCannotWork(String source, String problem) throws Exception {
    assertThat(pipeline("absent", source).problems())
        .singleElement()
        .satisfies(found -> assertThat(found.message() + found.hint()).contains(problem));
  }

  private static ProducerRecord<byte[], byte[]> avro(
      TestTopic topic, SchemaRegistryStandIn registry, Schema schema, Object... values)
      throws IOException {
    GenericData.Record record = new GenericData.Record(schema);
    IntStream.range(0, values.length).forEach(i -> record.put(i, values[i]));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(
        ByteBuffer.allocate(5).putInt(1, registry.register(topic.name + "-value", schema)).array());
    new GenericDatumWriter<>(schema)
        .write(record, EncoderFactory.get().directBinaryEncoder(out, null));
    return new ProducerRecord<>(topic.name, out.toByteArray());
  }

  @Test
  void changeEventsAreNumberedByOffsetAndTheirTombstonesSkipped() throws Exception {
    TestTopic topic = new TestTopic(1);
    topic.send(
        0,
        "{\"op\":\"c\",\"after\":{\"id\":1,\"day\":19813}}",
        "{\"schema\":null,\"payload\":{\"before\":{\"id\":1},\"op\":\"d\"}}",
        null,
        "null",
        "{\"id\":2}",
        "{\"op\":\"r\",\"after\":{\"id\":3,\"day\":0}}");
    String source =
        "(id INT, _partition INT, day DATE NOT NULL) WITH (%s, on_error = 'dead_letter') FORMAT"
            + " DEBEZIUM ENCODE ";
    assertThat(pipeline(topic.name, source + "AVRO").problems())
        .singleElement()
        .asString()
        .contains("not from format 'avro'", "JsonConverter");

    TestPipeline pipeline = pipeline(topic.name, source + "JSON");
    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM out ORDER BY _sequence"))
        .containsExactly("1|0|2024-03-31|c|0", "1|0|NULL|d|1", "3|0|1970-01-01|r|5");
    assertThat(pipeline.lines("SELECT right(position, 8), record FROM dead_letters"))
        .containsExactly("offset 4|{\"id\":2}");
  }
}
