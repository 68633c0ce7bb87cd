package dev.outfall.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PythonReaders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkSourceTest {
  private static final String SINK =
      "CREATE SINK out FROM s WITH (connector = 'delta', path = 'out');";

  @TempDir Path folder;
  private TestPipeline pipeline;

  @BeforeEach
  void open() {
    pipeline = new TestPipeline(folder);
  }

  @Test
  void readsEachFileOfSparksOwnFileSourceOnceAcrossCrashes() throws Exception {
    pipeline.sql(
        "CREATE SOURCE s (id INT NOT NULL) WITH (connector = 'spark', format = 'xml', path = 'in',"
            + " option.rowTag = 'r', option.maxFilesPerTrigger = 1, on_error = 'dead_letter');"
            + SINK);
    for (int i = 0; i < 3; i++) {
      pipeline.write("in/" + i + ".xml", "<all><r><id>" + i + "</id></r></all>");
    }

    pipeline.run(Fault.crash(Step.AFTER_SHARDS, 2)).failed(Failure.Kind.BUG);
    pipeline.run(Fault.crash(Step.AFTER_MANIFEST, 1)).failed(Failure.Kind.BUG);
    pipeline.write("in/3.xml", "<all><r><id>3</id></r><r><other>4</other></r></all>");
    pipeline.run().succeeded();
    pipeline.run().succeeded();

    assertThat(PythonReaders.delta(folder.resolve("out")))
        .extracting(row -> row.get("id"))
        .containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
    assertThat(pipeline.lines("SELECT reason FROM dead_letters"))
        .containsExactly("column 'id' is NOT NULL, but has no value");
  }

  @Test
  void followsAnEndlessSourceWithNoGapOrRepeat() throws Exception {
    pipeline.sql(
        "CREATE SOURCE s WITH (connector = 'spark', format = 'rate', option.rowsPerSecond = 50);"
            + SINK);

    pipeline.run().succeeded();
    try (TestPipeline.Running running = pipeline.start()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> running.outcome().isDone() || pipeline.status("out").committed() >= 100);
      running.stop().succeeded();
    }
    pipeline.run().succeeded();

    List<Object> values =
        PythonReaders.delta(folder.resolve("out")).stream().map(row -> row.get("value")).toList();
    assertThat(values)
        .hasSizeGreaterThanOrEqualTo(100)
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, values.size()).boxed().toList());
  }

  @Test
  void readsASnapshotAgainOnEachRun() throws Exception {
    pipeline.sql(
        "CREATE SOURCE s (k STRING, v INT) WITH (connector = 'spark', format = 'csv', path = 'in',"
            + " mode = 'snapshot');CREATE SINK out FROM s WITH (connector = 'delta', path = 'out',"
            + " type = 'upsert', primary_key = 'k');");
    pipeline.write("in/a.csv", "a,1\nb,2\n");
    pipeline.run().succeeded();
    pipeline.write("in/a.csv", "b,3\n");

    pipeline.run().succeeded();

    assertThat(PythonReaders.delta(folder.resolve("out")))
        .containsExactly(Map.of("k", "b", "v", 3L));
  }

  @Test
  void upsertsAKeysLastRowOnlyWhereOneIsTheLast() throws Exception {
    String sql =
        """
        CREATE SOURCE s (k STRING, v INT) WITH (connector = 'spark', format = 'csv', path = 'in' %s);
        CREATE SINK out FROM s WITH (connector = 'delta', path = 'out', type = 'upsert', primary_key = 'k');
        """;
    Files.setLastModifiedTime(
        pipeline.write("in/1.csv", "a,1\n"), FileTime.from(Instant.now().minusSeconds(60)));
    pipeline.write("in/2.csv", "a,2\na,3\n");

    assertThat(pipeline.sql(sql.formatted("")).run().refused())
        .contains("neither is the last of the key {\"k\":\"a\"}");
    pipeline.sql(sql.formatted(", option.maxFilesPerTrigger = 1")).run().succeeded();
    assertThat(PythonReaders.delta(folder.resolve("out")))
        .containsExactly(Map.of("k", "a", "v", 3L));
  }

  @Test
  void refusesToCutAValueOrRemoveInput() {
    String rate =
        " WITH (connector = 'spark', format = 'rate-micro-batch', option.rowsPerBatch = 1);";
    assertThat(pipeline.sql("CREATE SOURCE s (timestamp DATE)" + rate + SINK).run().refused())
        .contains("column 'timestamp' is TIMESTAMP there, not DATE");
    assertThat(
            pipeline
                .sql(
                    "CREATE SOURCE s (id INT) WITH (connector = 'spark', format = 'csv', path ="
                        + " 'in', option.cleanSource = 'delete');"
                        + SINK)
                .run()
                .refused())
        .contains("remove files that another has yet to deliver");
  }

  @Test
  void takesAnotherServerForAnotherSourceButNotAnotherPassword() throws Exception {
    pipeline.write("in/1.csv", "1\n");
    pipeline.sql(
        "CREATE SOURCE s (id INT) WITH (connector = 'spark', format = 'csv', path = 'in',"
            + " option.url = '${URL}');"
            + SINK);
    pipeline.set("URL", "x://ann:first@one/db?password=first").run().succeeded();
    pipeline.set("URL", "x://ann:second@one/db?password=second").run().succeeded();
    assertThat(pipeline.set("URL", "x://ann:second@two/db").run().refused())
        .contains("--full-refresh");
  }

  @Test
  void namesAFormatOrColumnThatIsNotThere() {
    assertThat(
            pipeline
                .sql(
                    "CREATE SOURCE s (id INT) WITH (connector = 'spark', format = 'nothing');"
                        + SINK)
                .run()
                .refused())
        .contains("Spark has no data source 'nothing'", "--jars");
    assertThat(
            pipeline
                .sql(
                    "CREATE SOURCE s (valeu BIGINT) WITH (connector = 'spark', format ="
                        + " 'rate-micro-batch', option.rowsPerBatch = 1);"
                        + SINK)
                .run()
                .refused())
        .contains("has no column 'valeu'", "did you mean 'value'");
  }
}
