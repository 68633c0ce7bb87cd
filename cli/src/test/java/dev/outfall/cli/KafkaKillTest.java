package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.KafkaServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills real processes between two topics of a real broker, and judges by what kcat reads. The
 * properties {@code records}, {@code kills} and {@code seed} make a campaign of it.
 */
@Tag("long")
class KafkaKillTest {
  private static final long RECORDS = Long.getLong("records", 40_000);
  private static final int KILLS = Integer.getInteger("kills", 2);
  private static final long SEED = Long.getLong("seed", 1);
  private static final List<String> SINKS = List.of("copies", "closed", "current");
  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");

  private static final String WINDOWS =
      """
      SELECT unix_seconds(window.start) AS start, shop, count(*) AS n, sum(id) AS total
      FROM events GROUP BY window(at, '1 minute', '30 seconds'), shop
      """;

  @TempDir Path folder;
  @TempDir Path scratch;

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void killsLoseAndRepeatNoRecordAndNoWindow() throws Exception {
    KafkaServer server = KafkaServer.shared();
    String events = KafkaServer.newTopicName();
    fill(server, events);
    String sql =
        """
        CREATE SOURCE events (id BIGINT, shop INT, at TIMESTAMP, WATERMARK FOR at AS at - INTERVAL 2 MINUTES)
        WITH (%1$s, topic = '%2$s', max_rows_per_batch = %3$s);
        CREATE SINK copies AS SELECT *, uuid() AS token FROM events WHERE id >= 0
        WITH (%1$s, topic = '%2$s.copies', primary_key = 'id');
        CREATE SINK closed AS %4$s EMIT ON WINDOW CLOSE WITH (%1$s, topic = '%2$s.closed', format = 'csv');
        CREATE SINK current AS %4$s WITH (%1$s, topic = '%2$s.current', type = 'upsert', primary_key = 'start, shop', format = 'csv');
        """
            .formatted(
                "connector = 'kafka', brokers = '" + server.brokers() + "'",
                events,
                RECORDS / (8L * KILLS),
                WINDOWS);
    TestPipeline pipeline = new TestPipeline(folder).sql(sql);
    pipeline.write("pipeline.sql", sql);

    Random random = new Random(SEED);
    for (int kill = 0; kill < KILLS; kill++) {
      kill(pipeline, SINKS.get(kill % SINKS.size()), random);
    }
    pipeline.run().succeeded();

    long[] ids =
        server.kcat().consume(events + ".copies", "%k").stream()
            .mapToLong(key -> Long.parseLong(key.replaceAll("\\D", "")))
            .sorted()
            .toArray();
    assertThat(Arrays.equals(ids, LongStream.range(0, RECORDS).toArray()))
        .as("each of %s records is there once; there are %s", RECORDS, ids.length)
        .isTrue();
    List<String> expected = windowsOfABatchQuery();
    assertThat(server.kcat().values(events + ".closed").stream().sorted()).isEqualTo(expected);
    Map<String, String> current = new HashMap<>();
    for (String record : server.kcat().consume(events + ".current", "%k|%s")) {
      current.put(
          record.substring(0, record.indexOf('|')), record.substring(record.indexOf('|') + 1));
    }
    assertThat(current.values().stream().filter(row -> !row.endsWith(",-1")).sorted())
        .isEqualTo(expected);
    assertThat(pipeline.status().sinks()).allMatch(sink -> sink.late() == 0);
    assertThat(pipeline.engine().verify())
        .allMatch(verdict -> verdict.verdict() == Verdict.Result.OK);
    System.out.printf("%s records once each, %s windows equal%n", ids.length, expected.size());
  }

  /** Writes an event every 10 ms, and then one so much later that it closes all their windows. */
  private static void fill(KafkaServer server, String topic) throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", server.brokers()))) {
      admin.createTopics(List.of(new NewTopic(topic, 3, (short) 1))).all().get();
    }
    String record = "%1$s|{\"id\":%1$s,\"shop\":%2$s,\"at\":\"%3$s\"}";
    server
        .kcat()
        .produce(
            topic,
            LongStream.range(0, RECORDS)
                .mapToObj(id -> record.formatted(id, id % 7, START.plusMillis(10 * id)))
                .toList(),
            "-K|");
    server.kcat().produce(topic, List.of(record.formatted(-1, 0, "2031-01-01T00:00:00Z")), "-K|");
  }

  /** Kills a run at a random moment after it has sealed more input for a sink. */
  private void kill(TestPipeline pipeline, String sink, Random random) throws Exception {
    long before = read(pipeline, sink);
    try (OutfallProcess run =
        new OutfallProcess(scratch, "-XX:TieredStopAtLevel=1", "run", folder)) {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(20))
          .until(() -> read(pipeline, sink) > before || !run.isAlive());
      Thread.sleep(random.nextInt(400));
      run.kill().exits(137);
    }
    assertThat(pipeline.status("copies").committed()).as("copied by the kill").isLessThan(RECORDS);
    for (String name : SINKS) {
      System.out.printf(
          "killed: %s had read %s, with %s rows pending%n",
          name, read(pipeline, name), pipeline.status(name).pending());
    }
  }

  private static long read(TestPipeline pipeline, String sink) throws IOException {
    return pipeline.status().sources().get(0).byFlow().entrySet().stream()
        .filter(flow -> flow.getKey().sink().equals(sink))
        .mapToLong(flow -> flow.getValue().read())
        .sum();
  }

  /** Runs the same query in plain Spark, over rows that never went through Kafka or Outfall. */
  private static List<String> windowsOfABatchQuery() {
    SparkSession spark = SharedSpark.session();
    spark
        .range(RECORDS)
        .selectExpr(
            "id",
            "id % 7 AS shop",
            "timestamp_millis(" + START.toEpochMilli() + " + 10 * id) AS at")
        .createOrReplaceTempView("events");
    return spark.sql(WINDOWS).collectAsList().stream()
        .map(row -> row.mkString(","))
        .sorted()
        .toList();
  }
}
