package dev.outfall.connector.file.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeEventSourceTest {
  @TempDir Path folder;

  private TestPipeline pipeline(String options) {
    return new TestPipeline(folder)
        .sql(
            """
            CREATE SOURCE s (id INT, n BIGINT NOT NULL, at TIMESTAMP, shard STRING)
            WITH (connector = 'file', path = 'in', on_error = 'dead_letter', %s);
            CREATE SINK out AS SELECT *, n IS NULL AS lacks FROM s WITH (connector = 'memory')
            """
                .formatted(options));
  }

  private void write(String name, long second, String... events) throws IOException {
    Path file =
        new TestPipeline(folder)
            .write("in/shard=a/" + name, String.join("\n", events).replace('\'', '"'));
    Files.setLastModifiedTime(file, FileTime.from(Instant.ofEpochSecond(second)));
  }

  @Test
  void theSequenceFollowsTheOrderOfReadingAcrossBatchesAndRuns() throws IOException {
    TestPipeline pipeline =
        pipeline("type = 'debezium', time_unit.AT = 'millis', max_files_per_batch = 2");
    write("z", 10, "{'op':'r','after':{'id':1,'n':1,'at':1500}}", "{'op':'t'}");
    write("b", 20, "{'op':'u','after':{'id':1,'n':2,'shard':'own'}}");
    write("c", 20, "null", "{'op':'d','before':{'id':1}}");
    pipeline.run().succeeded();
    write("late", 1, "{'op':'c','after':{'id':1,'n':3}}");
    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM out ORDER BY _sequence"))
        .containsExactly(
            "1|1|1970-01-01 00:00:01.5|a|r|10000000001|false",
            "1|2|NULL|own|u|20000000001|false",
            "1|NULL|NULL|a|d|30000000002|true",
            "1|3|NULL|a|c|40000000001|false");
    assertThat(pipeline.lines("SELECT position, record FROM dead_letters"))
        .containsExactly("in/shard=a/z:2|{\"op\":\"t\"}");
  }

  @Test
  void theCountOfFilesSurvivesCompactionAndAnAbandonedBatch() throws IOException {
    FileIndex index = new FileIndex(LocalLocation.of(folder));
    FileVersion file = new FileVersion(new ListedFile("a", 1, Instant.EPOCH), 0);
    for (int batch = 1; batch <= 33; batch++) {
      index.put(batch, List.of(file), List.of());
      index.put(batch, List.of(file, file), List.of(file));
      assertThat(index.filesBefore(batch)).isEqualTo(2L * (batch - 1));
    }
    assertThat(new FileIndex(LocalLocation.of(folder)).filesBefore(31)).isEqualTo(60);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          type = 'debezium', format = 'csv'           | only from JSON
          type = 'debezium', mode = 'snapshot'        | are a stream
          type = 'debezium', time_unit.att = 'millis' | names none of the columns
          format = 'json', time_unit = 'millis'       | applies only to change events
          """)
  void refusesOptionsThatDoNotFit(String options, String message) throws IOException {
    assertThat(pipeline(options).problems()).singleElement().asString().contains(message);
  }
}
