package dev.outfall.connector.kafka.source;

import static dev.outfall.connector.kafka.source.TestTopic.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.source.BadRowException;
import dev.outfall.formats.message.BadMessageException;
import dev.outfall.testkit.DeclaredSource;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.SchemaRegistryStandIn;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One topic of mixed records, all rejected once, and then reread under each format. */
class KafkaRereadingTest {
  private static final String PARTS =
      "_key BINARY, _headers ARRAY<STRUCT<key: STRING, value: BINARY>>, _topic STRING, _partition"
          + " INT, _offset BIGINT, _timestamp TIMESTAMP, _timestampType INT";

  @TempDir static Path folder;
  private static SchemaRegistryStandIn registry;
  private static TestTopic topic;
  private static DeclaredSource.Reading rejected;

  @BeforeAll
  static void rejectEveryRecord() throws Exception {
    registry = new SchemaRegistryStandIn();
    topic = new TestTopic(2);
    Schema schema = SchemaBuilder.record("R").fields().requiredLong("id").endRecord();
    int id = registry.register(topic.name + "-value", schema);
    List<byte[]> values =
        Arrays.asList(
            null,
            new byte[0],
            bytes("//4="),
            new byte[] {-1, -2},
            bytes("\uFEFF{\"id\":3000000000,\"name\":\"größe\"}"),
            bytes("{\"id\":1,\"name\":\"cut"),
            bytes("7,05;\"a\r\nb\"\n"),
            "1,5;größe".getBytes(ISO_8859_1),
            bytes("12,5"),
            bytes("{\"op\":\"d\",\"before\":{\"id\":3000000000}}"),
            ByteBuffer.allocate(7).putInt(1, id).put(5, (byte) -2).put(6, (byte) 1).array());
    List<byte[]> extras = Arrays.asList(null, new byte[0], new byte[] {-1}, bytes("ü"));
    Random random = new Random(3);
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int i = 0; i < 6 * values.size(); i++) {
      List<Header> headers =
          random
              .ints(random.nextInt(3), 0, extras.size())
              .<Header>mapToObj(pick -> new RecordHeader("h", extras.get(pick)))
              .toList();
      records.add(
          new ProducerRecord<>(
              topic.name,
              random.nextInt(2),
              (long) random.nextInt(1_000_000),
              extras.get(random.nextInt(extras.size())),
              values.get(i % values.size()),
              headers));
    }
    topic.send(records);
    rejected = source("absent INT NOT NULL", "").read();
    assertThat(rejected.bad()).hasSameSizeAs(records);
  }

  @AfterAll
  static void stopRegistry() {
    registry.close();
  }

  private static DeclaredSource source(String columns, String options) throws Exception {
    return new DeclaredSource(
        new TestPipeline(folder)
            .sql(
                """
                CREATE SOURCE s (%s) WITH (connector = 'kafka', brokers = '%s', topic = '%s' %s);
                CREATE SINK out FROM s WITH (connector = 'memory')
                """
                    .formatted(columns, TestTopic.brokers(), topic.name, options)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          id BIGINT, name STRING      | on_tombstone = 'skip'
          n DECIMAL(4,2), name STRING | format = 'csv', delimiter = ';', decimal_separator = ',', encoding = 'ISO-8859-1'
          n DOUBLE                    | format = 'text', decimal_separator = ','
          v BINARY                    | format = 'bytes'
          id BIGINT                   | type = 'debezium'
          id BIGINT                   | format = 'avro', schema.registry = 'REGISTRY'
          """)
  void givesWhatTheTopicWouldGive(String columns, String options) throws Exception {
    source(PARTS + ", " + columns, ", " + options.replace("REGISTRY", registry.url()))
        .assertRereadsAsItReads(rejected);
  }

  @Test
  void aRunOfUnknownSchemasDoesNotHoldUpTheRecordsAfterIt() throws Exception {

    List<BadRowException> letters = new ArrayList<>();
    for (int offset = 0; offset < 200; offset++) {
      letters.add(
          KeptMessage.reject(
              new ConsumerRecord<>(topic.name, 0, offset, null, new byte[] {0, 0, 0, 0, 9}),
              new BadMessageException("unknown", null)));
    }
    letters.addAll(rejected.bad());
    assertThat(
            source("id BIGINT", ", format = 'avro', schema.registry = '" + registry.url() + "'")
                .reread(letters)
                .rows())
        .hasSize(6)
        .containsOnly("{\"id\":127}");
  }
}
