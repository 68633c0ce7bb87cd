package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.cli.Footprint.Kind;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Drives a pipeline through many small batches, and prints what it takes up on the way. {@code
 * -Dbatches} lengthens it.
 */
@Tag("long")
class GrowthTest {
  private static final int BATCHES = Integer.getInteger("batches", 40);
  private static final boolean IS_LONG = BATCHES >= 500;
  private static final int FILES_AT_ONCE = 25;

  /** What four flows may keep at rest, however many batches there were. */
  private static final Map<Kind, Integer> MOST_FILES =
      Map.of(
          Kind.OUTBOX, 4,
          Kind.SPARK_LOGS, 4 * 2 * 12,
          Kind.FILE_INDEX, 3 * 35,
          Kind.TABLE_LOGS, 50,
          Kind.OTHER_STORAGE, 20,
          Kind.DELTA_SINK_LOG, 50,
          Kind.FILE_SINK_RECORDS, 4);

  /** Joined files come in a few sizes, with up to 16 of each. */
  private static final int MOST_DATA_FILES = IS_LONG ? 64 : 32;

  private static final String PIPELINE =
      """
      SET outbox.retention = 0;
      SET table.retention = '1 ms';
      CREATE SOURCE events (id BIGINT, shop INT)
      WITH (connector = 'file', path = 'in', format = 'csv', max_files_per_batch = 1, poll_interval = '50 ms');
      CREATE STREAMING TABLE kept AS SELECT * FROM STREAM events;
      CREATE SINK files FROM kept WITH (connector = 'file', path = 'out/files', format = 'json');
      CREATE SINK lake FROM events WITH (connector = 'delta', path = 'out/lake', retention = '1 ms');
      CREATE SINK totals AS SELECT shop, sum(id) AS total FROM events GROUP BY shop
      WITH (connector = 'jdbc', url = 'jdbc:sqlite:totals.db', table = 'totals', type = 'upsert');
      """;

  @TempDir Path folder;
  private TestPipeline pipeline;
  private int fed;

  @BeforeEach
  void declare() {
    pipeline =
        new TestPipeline(folder)
            .sql(PIPELINE + (IS_LONG ? "" : "SET spark.sql.outfall.reopenStateAfter = 15"));
  }

  @Test
  @Timeout(value = 6, unit = TimeUnit.HOURS)
  void whatAPipelineKeepsDoesNotGrowWithItsBatches() throws IOException {
    int share = BATCHES / 10;
    List<Footprint> footprints = new ArrayList<>();
    if (IS_LONG) {
      try (TestPipeline.Running running = pipeline.start()) {
        advance(running, share);
        running.stop().succeeded();
      }
      restart();
    }
    try (TestPipeline.Running running = pipeline.start()) {
      for (int tenth = IS_LONG ? 2 : 10; tenth <= 10; tenth++) {
        footprints.add(advance(running, tenth * share));
      }
      running.stop().succeeded();
    }
    Path draft =
        pipeline.write(".outfall/sinks/lake/flows/lake/checkpoint/offsets/.7.killed.tmp", "v1");
    restart();

    assertThat(draft).doesNotExist();
    assertFewFiles();
    Footprint first = footprints.get(0);
    assertThat(footprints)
        .allSatisfy(
            later -> {
              assertThat(later.heapBytes()).isLessThan(first.heapBytes() * 3 / 2);
              assertThat(later.descriptors()).isLessThan(first.descriptors() + 100);
            });
    assertThat(stateManifestBytes())
        .as("RocksDB's record of batches")
        .isLessThan(200L * (IS_LONG ? 1000 : 15));
    long rows = 2L * fed;
    assertThat(pipeline.lines("SELECT sum(total) FROM totals"))
        .containsExactly(String.valueOf(rows * (rows - 1) / 2));
    assertThat(
            PythonReaders.delta(
                    folder.resolve("out/lake"),
                    "SELECT count(*) AS n, count(DISTINCT id) AS ids FROM t")
                .get(0)
                .values())
        .allMatch(count -> count.toString().equals(String.valueOf(rows)));
  }

  private void assertFewFiles() throws IOException {
    Map<Kind, Footprint.Usage> disk = Footprint.disk(folder);
    MOST_FILES.forEach(
        (kind, most) ->
            assertThat(disk.get(kind).files()).as("%s", kind).isLessThanOrEqualTo(most));
    assertThat(disk.get(Kind.TABLE_DATA).files()).isLessThanOrEqualTo(MOST_DATA_FILES);
    assertThat(disk.get(Kind.DELTA_SINK_DATA).files()).isLessThanOrEqualTo(MOST_DATA_FILES);
    await()
        .untilAsserted(
            () -> assertThat(Footprint.disk(folder).get(Kind.STATE).files()).isLessThan(140));
  }

  /** Returns the size of the longest manifest in the saved versions of the state. */
  private long stateManifestBytes() throws IOException {
    long longest = 0;
    try (DirectoryStream<Path> versions =
        Files.newDirectoryStream(
            pipeline.storage().resolve("sinks/totals/flows/totals/checkpoint/state/0/0"),
            "{" + (fed - 1) + "," + (fed - 3) + "}.zip")) {
      for (Path version : versions) {
        try (ZipFile zip = new ZipFile(version.toFile())) {
          longest =
              Math.max(
                  longest,
                  zip.stream()
                      .filter(entry -> entry.getName().startsWith("MANIFEST"))
                      .mapToLong(ZipEntry::getSize)
                      .sum());
        }
      }
    }
    assertThat(longest).isPositive();
    return longest;
  }

  private Footprint advance(TestPipeline.Running running, int until) throws IOException {
    int from = fed;
    Duration start = Footprint.processorTime();
    while (fed < until) {
      List<Path> files = feed(Math.min(FILES_AT_ONCE, until - fed));
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> running.outcome().isDone() || isDelivered());
      if (running.outcome().isDone()) {
        running.stop().succeeded();
      }
      for (Path file : files) {
        Files.delete(file);
      }
    }
    long millis = Footprint.processorTime().minus(start).toMillis() / (fed - from);
    Footprint footprint = Footprint.of(folder);
    System.out.printf(
        Locale.ROOT, "%d batches: %d ms each, %s%n", fed, millis, footprint.describe());
    return footprint;
  }

  private List<Path> feed(int count) throws IOException {
    List<Path> files = new ArrayList<>();
    for (int i = 0; i < count; i++, fed++) {
      files.add(
          pipeline.write(
              "in/" + fed + ".csv",
              "id,shop\n" + 2 * fed + "," + fed % 5 + "\n" + (2 * fed + 1) + ",5\n"));
    }
    return files;
  }

  private boolean isDelivered() throws IOException {
    return pipeline.status().sinks().stream().allMatch(sink -> sink.committed() == 2L * fed);
  }

  /** Runs the pipeline anew for one more batch, and prints the best of a few times. */
  private void restart() throws IOException {
    long restart = Long.MAX_VALUE;
    long status = Long.MAX_VALUE;
    for (int i = 0; i < (IS_LONG ? 3 : 1); i++) {
      feed(1);
      Duration start = Footprint.processorTime();
      pipeline.run().succeeded();
      restart = Math.min(restart, Footprint.processorTime().minus(start).toMillis());
      long began = System.nanoTime();
      assertThat(isDelivered()).isTrue();
      status = Math.min(status, Duration.ofNanos(System.nanoTime() - began).toMillis());
    }
    System.out.printf(
        Locale.ROOT, "%d batches: a run of one more %d ms, status %d ms%n", fed, restart, status);
  }
}
