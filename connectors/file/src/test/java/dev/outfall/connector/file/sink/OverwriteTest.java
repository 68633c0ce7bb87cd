package dev.outfall.connector.file.sink;

import static dev.outfall.connector.file.sink.DirectSink.FLOW;
import static dev.outfall.connector.file.sink.DirectSink.receipt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.source.Slice;
import dev.outfall.connector.file.sink.DirectSink.Way;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.ListedRows;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OverwriteTest {
  private TestPipeline pipeline;
  private Path out;

  @BeforeEach
  void makePipeline(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
    out = folder.resolve("out");
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "csv", "avro", "parquet"})
  void shardsBecomeOneFileThatAnEmptyResultEmpties(String format) throws Exception {
    DirectSink sink = DirectSink.of(out, Way.SINGLE_FILE, format);
    sink.commit(0, 1);
    sink.commit(1, 2, 3, 4);
    assertThat(sink.ids()).containsExactly("2", "3", "4");

    sink.commit(2);

    assertThat(sink.ids()).isEmpty();
    assertThat(sink.names()).containsExactly("data." + format);
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void sparkReadsAParquetFileThatWasJoinedFromShards() throws Exception {
    DirectSink sink = DirectSink.of(out, Way.SINGLE_FILE, "parquet");
    sink.commit(0, 1, 2, 3);

    assertThat(((Slice.Frame) sink.sink().readBack()).frame().where("id > 1").collectAsList())
        .map(Object::toString)
        .containsExactly("[2,n2]", "[3,n3]");
  }

  @Test
  void aReaderSeesOnlyWholeResultsWhileTheyAreReplaced() throws Exception {
    DirectSink sink = DirectSink.of(out, Way.SINGLE_FILE, "json");
    sink.commit(0, 0, 0, 0);
    FutureTask<Boolean> writer =
        new FutureTask<>(
            () -> {
              for (int batch = 1; batch <= 30; batch++) {
                sink.commit(batch, batch, batch, batch);
              }
              return true;
            });
    new Thread(writer).start();

    do {
      assertThat(sink.names()).containsExactly("data.json");
      List<String> lines = Files.readAllLines(out.resolve("data.json"));
      assertThat(lines).hasSize(3).containsOnly(lines.get(0));
    } while (!writer.isDone());
    assertThat(writer.get()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"SINGLE_FILE, 0", "VERSIONS, 0", "VERSIONS, 1"})
  void aCrashHalfwayLeavesTheOldResultAndTheNextRunBringsTheNew(Way way, int movesMade)
      throws Exception {
    DirectSink sink = DirectSink.of(out, way, "json");
    sink.commit(0, 1, 2);
    sink.commitAndDie(1, 3, movesMade);
    assertThat(sink.ids()).containsExactly("1", "2");
    assertThat(sink.sink().receipts(FLOW)).containsValue(receipt(1));

    sink.sink().prepare(FLOW);

    assertThat(sink.ids()).containsExactly("3");
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"SINGLE_FILE", "VERSIONS"})
  void aWriterThatWasOvertakenChangesNothing(Way way) throws Exception {
    DirectSink sink = DirectSink.of(out, way, "json");
    try (BatchTransaction slow = sink.sink().begin(FLOW)) {
      sink.commit(0, 1);
      String staged = slow.stager(0).stage(0, new ListedRows().add(9, "late"));

      assertThatThrownBy(() -> slow.commit(receipt(0), List.of(staged)))
          .isInstanceOf(OutageException.class);
    }
    sink.sink().prepare(FLOW);

    assertThat(sink.ids()).containsExactly("1");
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "false, data.json, data.json",
    "false, notes.txt, notes.txt",
    "true, v=1/a.json, v=1",
    "true, _latest, _latest"
  })
  void aFolderWithSomeoneElsesFilesIsRefused(boolean versioned, String file, String named)
      throws IOException {
    Path mine = pipeline.write("out/" + file, "mine");

    assertThat(feed(1, "versioned = " + versioned).run().refused())
        .contains("out/" + named + " is no part of a result", "move it away");
    assertThat(mine).hasContent("mine");
    assertThat(out.resolve("_outfall")).doesNotExist();
  }

  @Test
  void aSecondFlowCannotOverwriteTheSameFolder() throws Exception {
    FileSink sink = DirectSink.of(out, Way.SINGLE_FILE, "json").sink();
    sink.prepare(FLOW);

    assertThatThrownBy(() -> sink.prepare(new FlowId("other", "sink", "flow")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("another sink or flow overwrites");
  }

  @Test
  void anOldVersionIsNotDeletedWhileItHoldsSomeoneElsesFile() throws Exception {
    DirectSink sink = DirectSink.of(out, Way.VERSIONS, "json");
    sink.commit(0, 1);
    sink.commit(1, 2);
    Path mine = pipeline.write("out/v=1/notes.txt", "mine");

    assertThatThrownBy(() -> sink.commit(2, 3)).hasMessageContaining("v=1/notes.txt is no part");
    assertThat(mine).hasContent("mine");

    Files.delete(mine);
    sink.sink().prepare(FLOW);
    assertThat(sink.names()).containsExactly("_latest", "v=2", "v=3");
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"json, BEFORE_COMMIT", "parquet, AFTER_COMMIT"})
  void partitionedVersionsFollowAnAggregateThroughACrash(String format, Step step)
      throws IOException {
    String options =
        "versioned = true, keep_versions = 2, partition_by = 'k', format = '" + format + "'";
    feed(6, options).run(Fault.crash(step, 2)).failed(Failure.Kind.BUG);
    feed(6, options).run().succeeded();

    assertThat(out.toFile().list()).containsExactlyInAnyOrder("_outfall", "_latest", "v=2", "v=3");
    assertThat(Files.readString(out.resolve("_latest"))).isEqualTo("v=3");
    assertThat(new Folder(out.resolve("v=3"), format).rows())
        .extracting(row -> String.valueOf(row.get("total")))
        .containsExactlyInAnyOrder("6", "9");
    assertThat(pipeline.lines("SELECT * FROM result")).containsExactlyInAnyOrder("0|6", "1|9");
    assertThat(pipeline.verify("result").verdict()).isEqualTo(Verdict.Result.OK);

    JsonNode manifest = new ObjectMapper().readTree(out.resolve("v=3/_manifest.json").toFile());
    assertThat(Stream.of("format_version", "version", "rows", "columns", "partition_by"))
        .map(field -> manifest.required(field).toString().replace('"', '\''))
        .containsExactly(
            "1",
            "3",
            "2",
            "[{'name':'k','type':'BIGINT'},{'name':'total','type':'BIGINT'}]",
            "['k']");
    assertThat(Instant.parse(manifest.required("created_at").asText())).isBefore(Instant.now());
    assertThat(manifest.required("files"))
        .hasSize(2)
        .allSatisfy(
            file ->
                assertThat(out.resolve("v=3").resolve(file.required("path").asText()))
                    .hasSize(file.required("bytes").asLong()));

    feed(8, options).run().succeeded();
    assertThat(out.resolve("v=4").toFile().list()).containsExactly("_manifest.json");
    assertThat(pipeline.lines("SELECT * FROM result")).isEmpty();
    assertThat(pipeline.verify("result").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @Test
  void anEmptyVersionStillTellsItsColumns() throws Exception {
    DirectSink sink = DirectSink.of(out, Way.VERSIONS, "csv");
    sink.commit(0);

    assertThat(new Folder(out, "csv").files())
        .singleElement()
        .satisfies(file -> assertThat(file).hasContent("id,name\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "partition_by = 'k' | add versioned = true, or remove partition_by",
        "keep_versions = 3 | option 'keep_versions' is for a versioned sink"
      })
  void whatNeedsVersionsIsRefusedWithoutThem(String option, String message) {
    assertThat(feed(1, option).run().refused()).contains(message);
  }

  private TestPipeline feed(int rows, String options) {
    return pipeline.sql(
        ("CREATE SOURCE numbers WITH (connector = 'numbers', batch = 2, rows = " + rows + ");")
            + "CREATE SINK result AS SELECT id % 2 AS k, sum(id) AS total FROM numbers"
            + " GROUP BY 1 HAVING count(*) < 4"
            + (" WITH (connector = 'file', path = 'out', type = 'overwrite', " + options + ")"));
  }
}
