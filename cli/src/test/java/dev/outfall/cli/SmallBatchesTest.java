package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.KafkaServer;
import dev.outfall.testkit.server.PostgresServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Thirty batches of two rows, then thirty idle triggers. {@code -Dsinks=REGEX} chooses the sinks.
 */
@Tag("long")
class SmallBatchesTest {
  private static final int BATCHES = 30;
  private static final Duration TRIGGER = Duration.ofMillis(20);

  /** The connectors' own tests count the files of the simplest ones. */
  private static final String CHOSEN =
      System.getProperty("sinks", "parquet_overwrite|delta_upsert|kafka_upsert|postgres_overwrite");

  @TempDir Path folder;
  private final List<String> sinks = new ArrayList<>();
  private final StringBuilder sql =
      new StringBuilder(
          "SET pipeline.name = small; CREATE SOURCE numbers WITH (connector = 'numbers', rows = "
              + 2 * BATCHES
              + ", batch = 2);");

  @Test
  void aBatchMakesAboutOneFileAndAnIdleTriggerWritesNothing() throws Exception {
    PostgresServer.Database database = PostgresServer.shared().newDatabase();
    KafkaServer broker = KafkaServer.shared();
    for (String format : List.of("json", "csv", "parquet", "avro")) {
      declare(
          format,
          "connector = 'file', path = 'out/NAME', format = '" + format + "'",
          format.equals("csv") ? "append overwrite" : "append overwrite debezium");
    }
    declare("delta", "connector = 'delta', path = 'out/NAME'", "append upsert overwrite");
    declare(
        "sqlite",
        "connector = 'jdbc', url = 'jdbc:sqlite:out/NAME/a.db'",
        "append upsert overwrite");
    declare("postgres", "connector = 'jdbc', url = '${URL}'", "append upsert overwrite");
    declare(
        "kafka",
        "connector = 'kafka', topic = 'NAME', brokers = '${BROKERS}'",
        "append upsert debezium");
    declare("memory", "connector = 'memory'", "append upsert overwrite debezium");
    TestPipeline pipeline =
        new TestPipeline(folder)
            .set("URL", database.url())
            .set("BROKERS", broker.brokers())
            .sql(sql.toString());

    try (TestPipeline.Running run = pipeline.start()) {
      await()
          .atMost(Duration.ofMinutes(10))
          .pollInterval(Duration.ofMillis(500))
          .failFast(run.outcome()::isDone)
          .until(
              () ->
                  pipeline.status().sinks().stream()
                      .allMatch(sink -> sink.committed() == 2 * BATCHES));
      // A flow's checkpoint may still be moving when its last batch has arrived.
      AtomicReference<List<String>> last = new AtomicReference<>(List.of());
      await()
          .atMost(Duration.ofSeconds(30))
          .during(TRIGGER.multipliedBy(BATCHES))
          .ignoreExceptionsInstanceOf(UncheckedIOException.class)
          .until(
              () -> {
                List<String> now = written(database);
                return now.equals(last.getAndSet(now));
              });
      run.stop().succeeded();
    }

    for (String sink : sinks) {
      if (sink.startsWith("kafka")) {
        assertThat(broker.kcat().values(sink)).hasSize(2 * BATCHES);

      } else if (sink.startsWith("postgres")) {
        assertThat(
                database.psql(
                    "SELECT count(*) FROM _outfall_receipts WHERE target_table = '" + sink + "'"))
            .singleElement()
            .isIn("1", "2");
      } else {
        Path home =
            folder.resolve(
                sink.startsWith("memory") ? ".outfall/sinks/" + sink + "/home" : "out/" + sink);
        List<Path> files =
            files(home).stream().filter(file -> !file.toString().contains("_delta_log")).toList();
        assertThat(files).as(sink).hasSizeBetween(1, BATCHES + 6);
      }
    }
  }

  private void declare(String kind, String options, String modes) {
    for (String mode : modes.split(" ", -1)) {
      String name = kind + "_" + mode;
      if (name.matches(CHOSEN)) {
        sinks.add(name);
        sql.append(
            "CREATE SINK %s AS %s WITH (%s, type = '%s', trigger = '%d ms'%s);"
                .formatted(
                    name,
                    mode.equals("overwrite")
                        ? "SELECT id % 2 AS id, max(id) AS n FROM numbers GROUP BY 1"
                        : "SELECT id FROM numbers",
                    options.replace("NAME", name),
                    mode,
                    TRIGGER.toMillis(),
                    mode.matches("upsert|debezium") ? ", primary_key = 'id'" : ""));
      }
    }
  }

  /** Returns what changes with any write, but for the heartbeat's. */
  private List<String> written(PostgresServer.Database database) throws Exception {
    List<String> marks =
        new ArrayList<>(database.psql("SELECT pg_snapshot_xmax(pg_current_snapshot())"));
    if (sinks.stream().anyMatch(sink -> sink.startsWith("kafka"))) {
      marks.addAll(KafkaServer.shared().kcat().consume("outfall-receipts-small", "%o"));
    }
    files(folder).stream()
        .filter(file -> !file.toString().contains("heartbeat"))
        .forEach(file -> marks.add(file + " " + file.toFile().lastModified()));
    return marks;
  }

  private static List<Path> files(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
