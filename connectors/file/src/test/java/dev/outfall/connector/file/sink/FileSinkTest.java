package dev.outfall.connector.file.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.OutageException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.formats.journal.Journal;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Period;
import java.util.List;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSinkTest {
  private static final FlowId FLOW = new FlowId("größe".repeat(50), "sink", "json");

  private TestPipeline pipeline;
  private Folder out;

  @BeforeEach
  void makePipeline(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
    out = new Folder(folder.resolve("out"), "json");
  }

  @Test
  void smallBatchesMakeOneFileEachAndIdleRunsWriteNothing() throws IOException {
    feed("rows = 60, batch = 2", "id", "").run().succeeded();
    List<Path> everything = out.endingIn("");

    pipeline.run().succeeded();

    assertThat(out.files()).hasSize(30);
    assertThat(out.rows()).extracting(row -> row.get("id")).hasSize(60).startsWith(0, 1, 2, 3);
    assertThat(out.endingIn(".commit")).hasSize(4);
    assertThat(everything).as("with three folders").hasSize(37).isEqualTo(out.endingIn(""));
  }

  @Test
  void theNextRunFinishesTheMovesOfACommitAndRestoresNoConsumedFile() throws IOException {
    feed("rows = 3, shard = 1", "id", "")
        .run(Fault.crash(Step.AFTER_COMMIT, 1))
        .failed(Failure.Kind.BUG);
    Path hidden = out.endingIn(".flow").get(0);
    List<Commit.Move> moves =
        new Journal<>(LocalLocation.of(hidden), Commit.class, Commit.VERSION)
            .latest()
            .orElseThrow()
            .content()
            .moves();
    // As if the process had died after its first move, and a consumer had then taken that file.
    Files.delete(out.root().resolve(moves.get(0).target()));
    for (Commit.Move move : moves.subList(1, 3)) {
      Files.move(out.root().resolve(move.target()), hidden.resolve(move.staged()));
    }

    pipeline.run().succeeded();

    assertThat(out.rows()).extracting(row -> row.get("id")).containsExactly(1, 2);
    assertThat(out.endingIn(".staged")).isEmpty();
  }

  @Test
  void aMoveThatFailsAfterTheCommitIsMadeBeforeTheNextCommit() throws IOException {
    FlowFolder folder = new FlowFolder(LocalLocation.of(out.root()), FLOW);
    Path obstacle = pipeline.write("out/day=1", "");
    Commit commit = stage(folder, 1, "day=1/a.json");
    assertThatThrownBy(() -> folder.commit(0, commit)).isInstanceOf(IOException.class);
    assertThat(out.files()).isEmpty();

    Files.delete(obstacle);

    assertThat(folder.recover()).contains(new Journal.Entry<>(1, commit));
    assertThat(out.files()).containsExactly(out.root().resolve("day=1/a.json"));
  }

  @Test
  void stagedFilesAreKeptWhileTheyMayCommitAndPrunedOnceTheyCannot() throws IOException {
    FlowFolder folder = new FlowFolder(LocalLocation.of(out.root()), FLOW);
    folder.commit(0, stage(folder, 1, "first.json"));
    Commit stale = stage(folder, 2, "stale.json");

    folder.recover();
    assertThat(out.endingIn(".staged")).hasSize(1);
    folder.commit(1, stage(folder, 2, "second.json"));
    assertThat(out.endingIn(".staged")).isEmpty();

    assertThatThrownBy(() -> folder.commit(1, stale)).isInstanceOf(OutageException.class);
    assertThat(out.files())
        .containsExactly(out.root().resolve("first.json"), out.root().resolve("second.json"));
  }

  @Test
  void aBatchWhoseStagedFilesWereDeletedIsStagedAgain() throws IOException {
    Fault cleaner =
        Fault.at(Step.BEFORE_COMMIT, 1, () -> Files.delete(out.endingIn(".staged").get(0)));

    feed("rows = 2", "id", "").run(cleaner).succeeded();

    assertThat(cleaner.fired()).isTrue();
    assertThat(out.rows()).extracting(row -> row.get("id")).containsExactly(0, 1);
  }

  @Test
  void nothingIsInViewBeforeTheCommit() throws IOException {
    Fault look = Fault.at(Step.BEFORE_COMMIT, 1, () -> assertThat(out.files()).isEmpty());

    feed("rows = 2", "id", "").run(look).succeeded();

    assertThat(look.fired()).isTrue();
    assertThat(out.files()).hasSize(1);
  }

  @Test
  void twoSinksShareAFolder() throws IOException {
    String sink = " FROM numbers WITH (connector = 'file', path = 'out');";
    pipeline
        .sql(
            "CREATE SOURCE numbers WITH (connector = 'numbers', rows = 2);"
                + ("CREATE SINK a AS SELECT id" + sink)
                + ("CREATE SINK b AS SELECT id + 2 AS id" + sink))
        .run()
        .succeeded();

    assertThat(out.rows()).extracting(row -> row.get("id")).containsExactlyInAnyOrder(0, 1, 2, 3);
  }

  @ParameterizedTest
  @CsvSource({"true, 'v\n\n\"\"\na\n\n'", "false, '\n\"\"\na\n\n'"})
  void aOneColumnCsvKeepsNullAndEmptyApart(boolean header, String content) throws IOException {
    feed("rows = 4", "array(NULL, '', 'a', NULL)[id] AS v", ", format = 'csv', header = " + header)
        .run()
        .succeeded();

    assertThat(Files.readString(out.endingIn(".csv").get(0))).isEqualTo(content);
    assertThat(pipeline.verify("archive").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @Test
  void aRowOfNullsIsARowInCsvWithTabs() throws IOException {
    feed("rows = 2", "nullif(id, 0) AS a, nullif(id, 0) AS b", ", format = 'csv', sep = '\\t'")
        .run()
        .succeeded();

    assertThat(Files.readString(out.endingIn(".csv").get(0))).isEqualTo("a\tb\n\t\n1\t1\n");
    assertThat(pipeline.verify("archive").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @Test
  void sparkReadsIntervalsAndOldDatesFromParquetWithNoSchemaGiven() {
    feed(
            "rows = 1",
            "INTERVAL '1-2' YEAR TO MONTH AS ym, INTERVAL '90' SECOND AS dt, DATE '1000-01-01' AS"
                + " d",
            ", format = 'parquet'")
        .run()
        .succeeded();
    SparkSession spark = SharedSpark.session();
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInRead", "LEGACY");

    assertThat(
            spark.read().parquet(out.root().toString()).selectExpr("ym", "dt", "string(d)").first())
        .isEqualTo(RowFactory.create(Period.of(1, 2, 0), Duration.ofSeconds(90), "1000-01-01"));
  }

  @Test
  void parquetIsReadBackFromAPathThatLooksLikeAPattern() throws IOException {
    pipeline
        .sql(
            "CREATE SOURCE numbers WITH (connector = 'numbers', rows = 2); CREATE SINK archive FROM"
                + " numbers WITH (connector = 'file', format = 'parquet', path = 'id=7/o [1]"
                + " {%20}')")
        .run()
        .succeeded();

    assertThat(pipeline.lines("SELECT id FROM archive")).containsExactly("0", "1");
  }

  @Test
  void aPathThatIsAFileIsRefused() throws IOException {
    pipeline.write("out", "mine");

    assertThat(feed("rows = 1", "id", "").run().refused()).contains("out is a file");
    assertThat(out.root()).hasContent("mine");
  }

  @Test
  void optionsOfAnotherFormatAndEmptyStructsAreRefused() throws IOException {
    assertThat(feed("rows = 1", "struct() AS s", ", format = 'parquet', header = true").problems())
        .extracting(Diagnostic::message)
        .containsExactlyInAnyOrder(
            "sink 'archive': option 'header' is for CSV, but the format is parquet",
            "sink 'archive': column 's': Parquet cannot store a struct with no fields");
  }

  private TestPipeline feed(String source, String columns, String options) {
    return pipeline.sql(
        ("CREATE SOURCE numbers WITH (connector = 'numbers', " + source + ");")
            + ("CREATE SINK archive AS SELECT " + columns + " FROM numbers")
            + (" WITH (connector = 'file', path = 'out'" + options + ")"));
  }

  private static Commit stage(FlowFolder folder, long record, String target) throws IOException {
    String name = folder.newAttempt(record).newName();
    folder.location().resolve(name).replace(new byte[0]);
    return new Commit(new Receipt(1, record, 0, 1), List.of(new Commit.Move(name, target)));
  }
}
