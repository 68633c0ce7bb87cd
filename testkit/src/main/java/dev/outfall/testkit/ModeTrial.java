package dev.outfall.testkit;

import static dev.outfall.testkit.SinkTrial.SINK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.engine.Run;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.status.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * A sink in one mode, with dead letters on, and what its destination must hold. Each batch has ten
 * rows, numbered by the column {@code n}, and the eighth is bad if the destination refuses any
 * text. An upsert's batch replaces half of the last one, and an overwrite's all of it.
 */
final class ModeTrial {
  private static final int BATCH = 10;
  private static final int BAD = 7;

  private final SinkTrial trial;
  private final Mode mode;
  private final Guarantee guarantee;
  private final Map<String, String> options;
  private String name = SINK;
  private String settings = "";
  private int shard = 5;
  private long rows;

  /** Skips the test if the sink lacks the mode. */
  ModeTrial(SinkTrial trial, Mode mode) {
    assumeTrue(trial.guarantee(mode).isPresent(), "the sink refuses this mode");
    this.trial = trial;
    this.mode = mode;
    this.guarantee = trial.guarantee(mode).orElseThrow();
    this.options = new HashMap<>(trial.destination().options());
    options.putAll(Map.of("type", mode.toString(), "on_error", "dead_letter"));
    if (mode == Mode.UPSERT || mode == Mode.DEBEZIUM) {
      options.put("primary_key", "id");
    }
  }

  Guarantee guarantee() {
    return guarantee;
  }

  /** Makes the source hold this many batches in all. */
  ModeTrial batches(int count) {
    rows = (long) count * BATCH;
    return this;
  }

  /** Cuts batches into shards of this many rows, as another core count would. */
  ModeTrial shardsOf(int size) {
    shard = size;
    return this;
  }

  ModeTrial with(Map<String, String> changed) {
    options.putAll(changed);
    return this;
  }

  ModeTrial named(String sink) {
    name = sink;
    return this;
  }

  /** Makes a run give up on an outage after about one retry. */
  ModeTrial impatient(boolean is) {
    settings = is ? "SET run.give_up_after = '10 ms';" : "";
    return this;
  }

  TestPipeline pipeline() {
    String text =
        "IF(id %% 10 = %d, %s, concat('row ', id))"
            .formatted(BAD, trial.destination().unacceptableText().orElse("concat('row ', id)"));
    String query =
        switch (mode) {
          case APPEND, DEBEZIUM -> "SELECT id, id AS n, %s AS name, uuid() AS token FROM numbers";
          case UPSERT ->
              "SELECT IF(id %% 10 < 5, id %% 10, id) AS id, id AS n, %s AS name, uuid() AS token"
                  + " FROM numbers";
          case OVERWRITE ->
              "SELECT id, id AS n, %s AS name, uuid() AS token FROM (SELECT max(id) AS id FROM"
                  + " numbers GROUP BY id %% 10)";
        };
    return trial
        .pipeline()
        .sql(
            settings
                + SinkTrial.source(rows, shard)
                + "CREATE SINK %s AS %s WITH (%s)"
                    .formatted(name, query.formatted(text), TestPipeline.options(options)));
  }

  /** Seals all the batches, and delivers none. */
  void seal() {
    TestPipeline pipeline = pipeline();
    Failure.Action crashOnceSealed =
        () -> {
          await()
              .atMost(Duration.ofMinutes(1))
              .pollInterval(Duration.ofMillis(20))
              .until(() -> pipeline.status(SINK).attempted() == rows);
          throw new AssertionError("injected crash");
        };
    assertCrashed(pipeline.run(Fault.at(Step.BEFORE_BEGIN, 1, crashOnceSealed)));
  }

  /** Crashes a run at its nth arrival at a step. It reads the source only for a step of sealing. */
  void crash(Step step, int arrival) {
    Run.Extent extent =
        step.compareTo(Step.BEFORE_PREPARE) < 0 ? Run.Extent.AVAILABLE : Run.Extent.PENDING;
    assertCrashed(pipeline().run(extent, Fault.crash(step, arrival)));
  }

  /** Returns each row's number and name, as the destination's own client reads them. */
  List<String> found() throws Exception {
    List<String> lines =
        mode == Mode.DEBEZIUM
            ? trial.lines("after STRUCT<n BIGINT, name STRING>").stream()
                .map(after -> after.replaceAll("\\{n=(.*), name=(.*)}", "$1|$2"))
                .toList()
            : trial.currentLines(mode, "n BIGINT, name STRING");
    return guarantee == Guarantee.EXACTLY_ONCE ? lines : lines.stream().distinct().toList();
  }

  /** Returns what {@link #found} must give after this many batches. */
  List<String> expected(long batches) {
    long lastBatch = (batches - 1) * BATCH;
    return LongStream.range(0, batches * BATCH)
        .filter(n -> !isBad(n))
        .filter(n -> n >= lastBatch || !isReplacedByTheNextBatch(n))
        .mapToObj(n -> n + "|row " + n)
        .toList();
  }

  /** Asserts that each row is in the destination or the dead letters, once, and is counted so. */
  void assertComplete() throws Exception {
    TestPipeline pipeline = pipeline();
    assertThat(found()).containsExactlyInAnyOrderElementsOf(expected(rows / BATCH));
    List<String> bad =
        LongStream.range(0, rows)
            .filter(this::isBad)
            .mapToObj(n -> SINK + "|" + n + "|true")
            .toList();
    assertThat(
            pipeline.lines(
                "SELECT origin, get_json_object(record, '$.%s'), reason RLIKE 'name|after' FROM dead_letters"
                    .formatted(mode == Mode.DEBEZIUM ? "after.n" : "n")))
        .containsExactlyInAnyOrderElementsOf(bad);
    Status.SinkStatus status = pipeline.status(SINK);
    assertThat(List.of(status.committed(), status.rejected(), status.pending()))
        .containsExactly(rows - bad.size(), (long) bad.size(), 0L);
    trial.assertVerified();
  }

  private boolean isBad(long n) {
    return n % BATCH == BAD && trial.destination().unacceptableText().isPresent();
  }

  private boolean isReplacedByTheNextBatch(long n) {
    return mode == Mode.OVERWRITE || (mode == Mode.UPSERT && n % BATCH < 5);
  }

  private static void assertCrashed(Outcome outcome) {
    assertThat(outcome.failed(Failure.Kind.BUG)).contains("injected crash");
  }
}
