package dev.outfall.connector.file.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.testkit.Outcome;
import dev.outfall.testkit.TestPipeline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AvroSourceTest {
  private static final Schema ORDERS =
      SchemaBuilder.record("Order").fields().requiredLong("id").optionalString("Shop").endRecord();

  private TestPipeline pipeline;

  @BeforeEach
  void makePipeline(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
  }

  private static byte[] file(Schema schema, String codec, List<List<?>> rows) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
      writer.setCodec(CodecFactory.fromString(codec)).create(schema, bytes);
      for (List<?> row : rows) {
        GenericRecord record = new GenericData.Record(schema);
        IntStream.range(0, row.size()).forEach(i -> record.put(i, row.get(i)));
        writer.append(record);
      }
    }
    return bytes.toByteArray();
  }

  private TestPipeline source(String columns) {
    return pipeline.sql(
        "CREATE SOURCE src "
            + columns
            + " WITH (connector = 'file', path = 'in/**/*.avro', on_error = 'dead_letter');"
            + "CREATE SINK result AS SELECT * FROM src WITH (connector = 'memory')");
  }

  @Test
  void readsEveryCodec() throws IOException {
    List<String> codecs = List.of("bzip2", "deflate", "null", "snappy", "xz", "zstandard");
    for (String codec : codecs) {
      pipeline.write("in/" + codec + ".avro", file(ORDERS, codec, List.of(List.of(1L, codec))));
    }
    assertThat(source("").lines("SELECT shop FROM src ORDER BY shop")).isEqualTo(codecs);
  }

  @Test
  void setsOneBadRecordAsideAndReadsOn() throws IOException {
    pipeline.write(
        "in/a.avro",
        file(
            ORDERS,
            "deflate",
            List.of(List.of(1L, "a"), List.of(1L << 40, "b"), List.of(3L, "c"))));
    Outcome outcome = source("(shop STRING, id INT, note STRING)").run().succeeded();
    assertThat(pipeline.lines("SELECT * FROM result")).containsExactly("a|1|NULL", "c|3|NULL");
    assertThat(pipeline.lines("SELECT position, record, reason FROM dead_letters"))
        .singleElement()
        .asString()
        .startsWith("in/a.avro:2|{\"id\": 1099511627776, \"Shop\": \"b\"}|column 'id'");
    assertThat(outcome.warnings())
        .anyMatch(warning -> warning.contains("in/a.avro has no field 'note'"));
  }

  @Test
  void constructsNoClassThatAFilesSchemaNames() throws IOException {
    Schema schema =
        SchemaBuilder.record("R")
            .fields()
            .name("v")
            .type()
            .stringBuilder()
            .prop("java-class", "java.math.BigInteger")
            .endString()
            .noDefault()
            .endRecord();
    pipeline.write("in/a.avro", file(schema, "null", List.of(List.of("007"))));
    source("(v INT)").run().succeeded();
    assertThat(pipeline.lines("SELECT record FROM dead_letters"))
        .containsExactly("{\"v\": \"007\"}");
  }

  @Test
  void refusesAFileThatIsCutOffOrNotAvro() throws IOException {
    byte[] whole = file(ORDERS, "null", List.of(List.of(1L, "north"), List.of(2L, "south")));
    for (int lost : List.of(1, 16, 20, 33, 40)) {
      pipeline.write("in/a.avro", Arrays.copyOf(whole, whole.length - lost));
      assertThat(source("(id BIGINT)").run().refused()).contains("in/a.avro is cut off or damaged");
    }
    pipeline.write("in/a.avro", "id\n1\n");
    assertThat(source("(id BIGINT)").run().refused())
        .contains("in/a.avro is not an Avro container file");
  }

  @Test
  void addsAColumnThatALaterFileHas() throws IOException {
    pipeline.write("in/a.avro", file(ORDERS, "null", List.of(List.of(1L, "a"))));
    source("").run().succeeded();
    Schema grown =
        SchemaBuilder.record("Order")
            .fields()
            .requiredBoolean("paid")
            .requiredInt("id")
            .endRecord();
    pipeline.write("in/b.avro", file(grown, "null", List.of(List.of(true, 2))));
    pipeline.run().succeeded();
    assertThat(pipeline.lines("SELECT id, shop, paid FROM result"))
        .containsExactly("1|a|NULL", "2|NULL|true");
  }

  @Test
  void infersWhatAPartitionedSinkWrote() throws IOException {
    String query =
        """
        SELECT id, CAST(id AS DECIMAL(20,2)) AS amount, map(id, array(DATE '2024-02-29')) AS days,
          named_struct('at', TIMESTAMP '2024-01-02T03:04:05.000006Z', 'wait', INTERVAL '1 02:00:00' DAY TO SECOND) AS s,
          id % 2 AS `odd one` FROM
        """;
    pipeline
        .sql(
            "CREATE SOURCE n WITH (connector = 'numbers', rows = 4); CREATE SINK files AS "
                + query
                + "n WITH (connector = 'file', path = 'in', format = 'avro', partition_by = 'odd"
                + " one')")
        .run()
        .succeeded();
    assertThat(pipeline.verify("files").verdict()).hasToString("ok");
    pipeline = new TestPipeline(pipeline.folder()).storage(pipeline.folder().resolve(".other"));
    assertThat(source("").query("SELECT * FROM src ORDER BY id"))
        .isEqualTo(pipeline.query(query + "range(4) ORDER BY id"));
  }
}
