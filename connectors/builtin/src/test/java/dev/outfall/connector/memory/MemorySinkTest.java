package dev.outfall.connector.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemorySinkTest {
  private TestPipeline pipeline;

  @BeforeEach
  void makePipeline(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
  }

  @Test
  void keepsTheNewestRowsAndSaysThatOthersWereDropped() throws IOException {
    feed("rows = 5, batch = 3", "id", 5).run().succeeded();
    assertThat(pipeline.verify("recent").verdict()).isEqualTo(Verdict.Result.OK);

    feed("rows = 7, batch = 3", "id", 5).run().succeeded();
    assertThat(pipeline.lines("SELECT * FROM recent")).containsExactly("2", "3", "4", "5", "6");
    assertThat(pipeline.verify("recent").verdict()).isEqualTo(Verdict.Result.UNKNOWN);
    assertThat(pipeline.verify("recent").detail()).contains("has dropped 2");
  }

  @Test
  void aBatchFarLargerThanTheTableLeavesOnlyItsEndOnDisk() {
    feed("rows = 50000, batch = 50000, shard = 25000", "id", 2).run().succeeded();

    assertThat(home().toFile().listFiles((folder, name) -> name.endsWith(".jsonl")))
        .singleElement()
        .satisfies(file -> assertThat(file).hasContent("{\"id\":49998}\n{\"id\":49999}\n"));
  }

  @Test
  void manySmallBatchesLeaveFewFiles() {
    feed("rows = 60, batch = 2", "id", 100).run().succeeded();

    assertThat(pipeline.lines("SELECT count(*), sum(id) FROM recent")).containsExactly("60|1770");
    assertThat(home().toFile().list()).hasSizeLessThanOrEqualTo(9);
  }

  @Test
  void aFloatKeepsItsValueWhenItsColumnIsWidened() throws IOException {
    feed("rows = 1", "array(0.1F) AS v", 100).run().succeeded();
    feed("rows = 2", "array(0.1D) AS v", 100).run().succeeded();

    assertThat(pipeline.lines("SELECT v[0] FROM recent"))
        .containsExactly("0.10000000149011612", "0.1");
    assertThat(pipeline.verify("recent").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @Test
  void aQueryDuringARunSeesAnUnbrokenStretchOfRows() {
    pipeline.sql(
        "CREATE SOURCE made WITH (connector = 'datagen', rows_per_second = 1000);"
            + "CREATE SINK recent FROM made WITH (connector = 'memory', max_rows = 50)");

    try (TestPipeline.Running running = pipeline.start()) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(
              () -> {
                Row seen =
                    pipeline
                        .query(
                            "SELECT count(*), coalesce(max(id) - min(id) + 1, 0),"
                                + " coalesce(max(id), 0) FROM recent")
                        .get(0);
                assertThat(seen.getLong(0)).isEqualTo(seen.getLong(1)).isLessThanOrEqualTo(50);
                return seen.getLong(2) > 2000;
              });
      running.stop().succeeded();
    }
  }

  private Path home() {
    return pipeline.storage().resolve("sinks/recent/home");
  }

  private TestPipeline feed(String source, String columns, int maxRows) {
    return pipeline.sql(
        ("CREATE SOURCE numbers WITH (connector = 'numbers', " + source + ");")
            + ("CREATE SINK recent AS SELECT " + columns + " FROM numbers")
            + (" WITH (connector = 'memory', max_rows = " + maxRows + ")"));
  }
}
