package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.run.TargetChange;
import dev.outfall.engine.Run;
import dev.outfall.engine.fault.StepObserver;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.Outcome;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A repair must never take rows that Outfall has delivered for someone else's. */
class SharedTargetTest {
  private static final String SOURCE =
      "CREATE SOURCE s (k INT, v INT) WITH (connector = 'file', path = 'in', format = 'csv',"
          + " on_error = 'dead_letter');";

  @TempDir Path folder;
  private TestPipeline pipeline;
  private Sqlite database;

  private static String sink(String name, String options) {
    return "CREATE SINK "
        + name
        + " FROM s WITH (connector = 'jdbc', url = 'jdbc:sqlite:out.db'"
        + options
        + ");";
  }

  @BeforeEach
  void writeInput() throws IOException {
    pipeline = new TestPipeline(folder);
    database = new Sqlite(folder.resolve("out.db"));
    pipeline.write("in/1.csv", "k,v\n1,1\n2,2\nx,3\n");
  }

  @Test
  void countsASinkThatSpellsTheTableDifferentlyOrHasLeft() throws Exception {
    pipeline
        .sql(
            SOURCE
                + sink("a", ", table = 'Items'")
                + sink("b", ", table = 'items'")
                + sink("c", ", table = 'Items'"))
        .run()
        .succeeded();
    pipeline.sql(SOURCE + sink("a", ", table = 'Items'"));

    assertThat(pipeline.verify("a").verdict()).isEqualTo(Verdict.Result.OK);
    assertThat(pipeline.repair(true)).isEmpty();
    assertThat(database.run("SELECT count(*) FROM items")).containsExactly("6");
  }

  @ParameterizedTest
  @EnumSource(TargetChange.class)
  void leavesTheRowsThatARenamedTableBrings(TargetChange choice) throws Exception {
    pipeline.sql(SOURCE + sink("a", ", table = 't1'")).run().succeeded();
    database.run("ALTER TABLE t1 RENAME TO t2");
    pipeline.sql(SOURCE + sink("a", ", table = 't2'"));
    assertThat(pipeline.verify("a").detail()).contains("its target has changed");

    Outcome outcome =
        pipeline
            .run(Run.Extent.AVAILABLE, StepObserver.NONE, run -> run.onChange(Map.of("a", choice)))
            .succeeded();

    assertThat(outcome.warnings().toString().contains("1 pending rows and dead letters"))
        .isEqualTo(choice == TargetChange.BACKFILL);
    assertThat(pipeline.verify("a").verdict()).isEqualTo(Verdict.Result.UNKNOWN);
    assertThat(pipeline.repair(true)).isEmpty();
    assertThat(database.run("SELECT count(*) FROM t2"))
        .containsExactly(choice == TargetChange.BACKFILL ? "4" : "2");
  }

  @Test
  void redrivesNothingIntoATableThatTwoSinksUpsert() throws Exception {
    String upsert = ", table = 't', type = 'upsert', primary_key = 'k'";
    pipeline.sql(SOURCE + sink("a", upsert) + sink("b", upsert)).run().succeeded();

    assertThat(pipeline.redrive())
        .hasSize(2)
        .allMatch(result -> result.contains("1 skipped, since another sink writes there too"));
  }

  @Test
  void aRenamedSinkKeepsTheTableThatWasNamedAfterIt() throws Exception {
    pipeline.sql(SOURCE + sink("a", "")).run().succeeded();
    pipeline.write("in/2.csv", "k,v\n3,3\n");

    pipeline.sql(SOURCE + sink("b", ", renamed_from = 'a'")).run().succeeded();

    assertThat(database.run("SELECT count(*) FROM a")).containsExactly("3");
  }
}
