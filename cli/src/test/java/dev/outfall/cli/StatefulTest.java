package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.Outcome;
import dev.outfall.testkit.TestPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatefulTest {
  /** One event a second, over batches of 10 whose rows are shared between two tasks. */
  private static final String EVENTS =
      """
      CREATE SOURCE numbers WITH (connector = 'numbers', rows = '${ROWS}', batch = 10, shard = 5);
      CREATE VIEW timed AS SELECT id, id % 3 AS kind, timestamp_seconds(1000 + id) AS at FROM numbers;
      CREATE VIEW events AS SELECT * FROM timed WATERMARK at DELAY OF INTERVAL 2 SECONDS;
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"AFTER_SHARDS, 2", "AFTER_MANIFEST, 2", "BEFORE_CHECKPOINT, 3", "BEFORE_SHARDS, 4"})
  void windowsEqualTheBatchQueryAfterACrash(Step step, int arrival) throws Exception {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .set("ROWS", 30)
            .sql(
                EVENTS
                    + """
                    CREATE VIEW sums AS
                    SELECT unix_seconds(window.end) AS over, kind, sum(id) AS total, count(*) AS n
                    FROM events GROUP BY window(at, '8 seconds', '4 seconds'), kind;
                    CREATE SINK closed FROM sums WITH (connector = 'memory');
                    """);
    // The fourth batch has no input: it only gives the windows that the third has closed.
    pipeline.run(Fault.crash(step, arrival)).failed(Failure.Kind.BUG);
    pipeline.run().succeeded();
    assertThat(pipeline.lines("SELECT * FROM closed"))
        .hasSize(18)
        .containsExactlyInAnyOrderElementsOf(
            pipeline.lines("SELECT * FROM sums WHERE over <= 1027"));
    assertThat(pipeline.status("closed").late()).isZero();
  }

  @Test
  void aReplayLeavesJoinsAndDeduplicationCorrect() throws Exception {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .set("ROWS", 30)
            .sql(
                EVENTS
                    + """
                    CREATE VIEW pairs AS SELECT DISTINCT a.id % 12 AS one, b.id % 12 AS other
                    FROM numbers a JOIN numbers b ON a.id + 7 = b.id;
                    CREATE SINK found FROM pairs WITH (connector = 'memory');
                    """);
    pipeline.run(Fault.crash(Step.AFTER_MANIFEST, 2)).failed(Failure.Kind.BUG);
    pipeline.run().succeeded();
    assertThat(pipeline.lines("SELECT * FROM found"))
        .hasSize(12)
        .containsExactlyInAnyOrderElementsOf(pipeline.lines("SELECT * FROM pairs"));
    try (Stream<Path> files = Files.walk(pipeline.storage())) {
      assertThat(files).as("RocksDB's files").anyMatch(file -> file.toString().endsWith(".sst"));
    }
  }

  @Test
  void countsEachLateRowOnce() throws Exception {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .sql(
                """
                CREATE SOURCE s (id INT, at TIMESTAMP, WATERMARK FOR at AS at)
                WITH (connector = 'file', path = 'in', format = 'csv', header = false);
                CREATE SINK sliding AS SELECT count(*) AS n FROM s GROUP BY window(at, '25 minutes', '10 minutes')
                WITH (connector = 'memory');
                CREATE SINK updated AS SELECT count(*) AS n FROM s GROUP BY window(at, '1 hour')
                WITH (connector = 'memory', output_mode = 'update');
                CREATE SINK whole AS SELECT count(*) AS n FROM s GROUP BY window(at, '1 hour')
                WITH (connector = 'memory', output_mode = 'complete');
                CREATE SINK firsts AS SELECT * FROM deduplicate(s, id) WITH (connector = 'memory');
                """);
    pipeline.write("in/1.csv", "0,2024-03-01 10:06:00\n");
    pipeline.run().succeeded();
    // The window from 09:40 to 10:05 is closed. It would hold 10:04, but not 10:05.
    pipeline.write(
        "in/2.csv",
        "1,2024-03-01 08:00:00\n".repeat(3) + "2,2024-03-01 10:04:00\n3,2024-03-01 10:05:00\n");
    pipeline.run(Fault.crash(Step.AFTER_MANIFEST, 1)).failed(Failure.Kind.BUG);
    pipeline.run().succeeded();
    assertThat(pipeline.status().sinks())
        .extracting(sink -> sink.name() + " " + sink.late())
        .containsExactly("sliding 4", "updated 3", "whole 0", "firsts 5");
  }

  @Test
  void stopsWhereTwoGroupsComeToOneKey() {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .set("ROWS", 10)
            .sql(
                EVENTS
                    + """
                    CREATE SINK halves AS SELECT kind DIV 2 AS half, count(*) AS n FROM events GROUP BY kind
                    WITH (connector = 'console', type = 'upsert', primary_key = 'half');
                    """);
    Outcome outcome = pipeline.run();
    assertThat(outcome.refused()).contains("two groups have the key {\"half\":0}");
    assertThat(outcome.console()).isEmpty();
  }

  @Test
  void eachSinkHasItsOwnTriggerInAContinuousRun() throws Exception {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .set("ROWS", 50)
            .sql(
                EVENTS
                    + """
                    CREATE SINK eager FROM events WITH (connector = 'memory');
                    CREATE SINK rare FROM events WITH (connector = 'memory', trigger = '3650 days');
                    """);
    try (TestPipeline.Running running = pipeline.start()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  pipeline.status("eager").committed() == 50
                      && pipeline.status("rare").committed() > 0);
      running.stop().succeeded();
    }
    assertThat(pipeline.status("rare").committed()).isEqualTo(10);
    pipeline.run().succeeded();
    assertThat(pipeline.status("rare").committed()).isEqualTo(50);
  }

  @Test
  void anEditWaitsUntilAnInterruptedBatchHasRebuiltItsState() throws Exception {
    String sql =
        EVENTS
            + "CREATE SINK n AS SELECT count(*) AS n FROM numbers WHERE id >= LEAST WITH (connector"
            + " = 'memory', output_mode = 'complete');";
    TestPipeline pipeline = new TestPipeline(folder).set("ROWS", 20).sql(sql.replace("LEAST", "0"));
    pipeline.run(Fault.crash(Step.AFTER_MANIFEST, 2)).failed(Failure.Kind.BUG);

    assertThat(pipeline.sql(sql.replace("LEAST", "25")).run().refused()).contains("once as it was");
    pipeline.sql(sql.replace("LEAST", "0")).run().succeeded();
    pipeline.set("ROWS", 30).sql(sql.replace("LEAST", "25")).run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM n")).containsExactly("25");
  }
}
