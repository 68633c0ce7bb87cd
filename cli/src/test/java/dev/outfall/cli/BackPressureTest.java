package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.engine.Run;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.fault.StepObserver;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.TestPipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackPressureTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"2 batches, 4", "3 rows, 4", "1 B, 2"})
  void aBoundedRunWaitsForASlowSinkAndDropsNothing(String limit, long held) {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .set("LIMIT", limit)
            .sql(
                """
                CREATE SOURCE numbers WITH (connector = 'numbers', rows = 6, batch = 2);
                CREATE SINK out FROM numbers WITH (connector = 'memory', max_backlog = '${LIMIT}');
                """);
    Fault slow =
        Fault.at(
            Step.BEFORE_BEGIN,
            1,
            () ->
                await()
                    .atMost(PATIENCE)
                    .during(Duration.ofMillis(400))
                    .until(() -> pipeline.status("out").pending() == held));

    pipeline.run(slow).succeeded();

    assertThat(slow.fired()).isTrue();
    assertThat(pipeline.lines("SELECT id FROM out"))
        .containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5");
  }

  @Test
  void aTableAndItsViewGoOnWhileTheirSinksWaitAndKeepWhatThoseAreOwed() throws Exception {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .sql(
                """
                SET table.retention = '1 ms';
                CREATE SOURCE numbers (id BIGINT) WITH (connector = 'file', path = 'in', format = 'json', poll_interval = '20 ms');
                CREATE STREAMING TABLE t AS SELECT * FROM STREAM numbers;
                CREATE MATERIALIZED VIEW v AS SELECT id FROM t;
                CREATE SINK of_table FROM t WITH (connector = 'memory', max_backlog = '1 rows');
                CREATE SINK of_view FROM v WITH (connector = 'memory', max_backlog = '1 rows', force_append_only = true);
                """);
    CountDownLatch released = new CountDownLatch(1);
    StepObserver ofTable = Fault.at(Step.BEFORE_BEGIN, 1, released::await).only("of_table");
    StepObserver ofView = Fault.at(Step.BEFORE_BEGIN, 1, released::await).only("of_view");
    Run run =
        pipeline
            .engine()
            .newRun(
                Run.Extent.CONTINUOUS,
                (step, flow) -> {
                  ofTable.reached(step, flow);
                  ofView.reached(step, flow);
                });
    pipeline.write("in/1.json", "{\"id\":1}");
    FutureTask<Run.Report> report = new FutureTask<>(run::execute);
    new Thread(report).start();
    try {
      await()
          .atMost(PATIENCE)
          .until(
              () -> pipeline.status().sinks(),
              sinks -> sinks.stream().allMatch(sink -> sink.pending() == 1));
      for (int id = 2; id <= 3; id++) {
        pipeline.write("in/" + id + ".json", "{\"id\":" + id + "}");
        await().atMost(PATIENCE).until(() -> pipeline.table("v").rows(), Long.valueOf(id)::equals);
      }
      assertThat(pipeline.status().sinks()).hasSize(2).allMatch(sink -> sink.attempted() == 1);
      released.countDown();
      await()
          .atMost(PATIENCE)
          .until(
              () -> pipeline.status().sinks(),
              sinks -> sinks.stream().allMatch(sink -> sink.committed() == 3));
    } finally {
      released.countDown();
      run.stop();
    }
    assertThat(report.get().failures()).isEmpty();
    assertThat(pipeline.lines("SELECT id FROM of_table UNION ALL SELECT id FROM of_view"))
        .containsExactlyInAnyOrder("1", "2", "3", "1", "2", "3");
  }
}
