package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.option.Option;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.spark.RowwiseQuery;
import dev.outfall.engine.spark.StreamInputs;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query that works row by row runs in a loop of ours, and any other in Spark's. */
class BatchLoopsTest {
  private static final String NUMBERS =
      "CREATE SOURCE numbers WITH (connector = 'numbers', rows = '${ROWS}', batch = 2);";
  private static final String OURS = "id >= 0";
  private static final String SPARKS = "id < unix_seconds(current_timestamp())";

  @TempDir Path folder;

  @Test
  void eachLoopGoesOnWhereTheOtherEnded() throws Exception {
    TestPipeline pipeline = new TestPipeline(folder);
    // The first run outlasts the entries that a checkpoint keeps.
    copy(pipeline, OURS, 24).run().succeeded();
    copy(pipeline, SPARKS, 24).run().succeeded();
    copy(pipeline, SPARKS, 28).run().succeeded();
    copy(pipeline, OURS, 30).run().succeeded();
    copy(pipeline, SPARKS, 32).run().succeeded();
    assertHasEachOnce(pipeline, 32);
  }

  @ParameterizedTest
  @EnumSource(names = {"AFTER_SHARDS", "AFTER_MANIFEST", "BEFORE_CHECKPOINT"})
  void eachLoopFinishesABatchThatTheOtherBegan(Step step) throws Exception {
    TestPipeline pipeline = new TestPipeline(folder);
    copy(pipeline, OURS, 10).run(Fault.crash(step, 1)).failed(Failure.Kind.BUG);
    copy(pipeline, SPARKS, 10).run(Fault.crash(step, 2)).failed(Failure.Kind.BUG);
    copy(pipeline, OURS, 10).run(Fault.crash(step, 2)).failed(Failure.Kind.BUG);
    copy(pipeline, SPARKS, 12).run().succeeded();
    assertHasEachOnce(pipeline, 12);
  }

  @Test
  void aFilterThatIsNeverTrueStillReadsItsSourceAfterOurLoop() throws Exception {
    String sql =
        """
        CREATE SOURCE s (n INT)
        WITH (connector = 'file', path = 'in', format = 'csv', on_error = 'dead_letter');
        CREATE SINK out AS SELECT n FROM s WHERE %s WITH (connector = 'memory');
        """;
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.write("in/1.csv", "n\n1\n");
    pipeline.sql(sql.formatted("true")).run().succeeded();
    pipeline.write("in/2.csv", "n\n2\nthree\n");
    pipeline.sql(sql.formatted("false")).run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM out")).containsExactly("1");
    assertThat(pipeline.lines("SELECT count(*) FROM dead_letters")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource({"uuid(), 6", "rand(), 6", "current_timestamp(), 3"})
  void randomValuesAndTheClockDifferFromBatchToBatch(String function, String different) {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .set("ROWS", 6)
            .sql(
                NUMBERS
                    + "CREATE SINK out AS SELECT %s AS v FROM numbers WITH (connector = 'memory');"
                        .formatted(function));
    pipeline.run().succeeded();
    assertThat(pipeline.lines("SELECT count(DISTINCT v) FROM out")).containsExactly(different);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "now()",
        "curdate()",
        "localtimestamp()",
        "unix_timestamp()",
        "shuffle(array(1, 2))",
        "randstr(5)",
        "uniform(0, 9)",
        "to_date('today')",
        "CAST(lower('TODAY') AS DATE)",
        "CAST(nvl(NULL, 'now') AS TIMESTAMP)",
        "CAST('T09' AS TIMESTAMP)",
        "at > '09:00'"
      })
  void aValueThatAPlanWouldFixIsPlannedForEachBatch(String value) {
    assertThat(rowwise(value)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"at", "at > '2024-03-01 09:00'", "at > '2024'", "explode(array(at, at))"})
  void anyOtherIsPlannedOnce(String value) {
    assertThat(rowwise(value)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, SPARKS})
  void aFeedIsClosedOnItsOwnThreadAndMayFailTo(String condition) {
    Unclosable source = new Unclosable();
    new TestPipeline(folder).with(source).sql(source.pipeline(condition)).run().succeeded();
    assertThat(source.threads).hasSize(1);
    assertThat(source.closes).hasValue(1);
  }

  @Test
  void aStopClosesTheFeedWithoutInterruptingThat() {
    Unclosable source = new Unclosable();
    TestPipeline pipeline = new TestPipeline(folder).with(source).sql(source.pipeline(OURS));
    try (TestPipeline.Running running = pipeline.start()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> source.asked.get() > 5);
      running.stop().succeeded();
    }
    assertThat(source.closes).hasValue(source.threads.size());
  }

  private static Optional<RowwiseQuery> rowwise(String value) {
    StructType columns = StructType.fromDDL("at TIMESTAMP");
    return RowwiseQuery.of(
        StreamInputs.stream(SharedSpark.session(), "s", columns).selectExpr(value), columns);
  }

  private static TestPipeline copy(TestPipeline pipeline, String condition, int rows) {
    return pipeline
        .set("ROWS", rows)
        .sql(
            NUMBERS
                + "CREATE SINK out AS SELECT id FROM numbers WHERE %s WITH (connector = 'memory');"
                    .formatted(condition));
  }

  private static void assertHasEachOnce(TestPipeline pipeline, int rows) throws IOException {
    assertThat(pipeline.lines("SELECT id FROM out"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, rows).mapToObj(String::valueOf).toList());
    assertThat(pipeline.status("out").committed()).isEqualTo(rows);
  }

  /** A source with no rows, whose feed takes a while to close and then fails. */
  private static final class Unclosable implements SourceConnector, Source, Feed {
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    final AtomicInteger asked = new AtomicInteger();
    final AtomicInteger closes = new AtomicInteger();

    String pipeline(String condition) {
      return """
      CREATE SOURCE s WITH (connector = 'unclosable');
      CREATE SINK out AS SELECT id FROM s WHERE %s WITH (connector = 'memory');
      """
          .formatted(condition);
    }

    @Override
    public String name() {
      return "unclosable";
    }

    @Override
    public String summary() {
      return "Fails to close.";
    }

    @Override
    public List<Option<?>> options() {
      return List.of();
    }

    @Override
    public Source create(SourceContext context) {
      return this;
    }

    @Override
    public String identity() {
      return name();
    }

    @Override
    public StructType inferColumns() {
      return StructType.fromDDL("id BIGINT");
    }

    @Override
    public Feed open(FeedContext context) {
      return this;
    }

    @Override
    public Optional<String> advance(@Nullable String from) {
      threads.add(Thread.currentThread());
      asked.incrementAndGet();
      return Optional.empty();
    }

    @Override
    public Slice read(@Nullable String from, String to) {
      return new Slice.Splits(List.of());
    }

    @Override
    public void close() throws IOException, InterruptedException {
      threads.add(Thread.currentThread());
      Thread.sleep(150);
      closes.incrementAndGet();
      throw new IOException("the connection is gone");
    }
  }
}
