package dev.outfall.connector.file.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.ChangeEvents;
import dev.outfall.api.sink.Receipt;
import dev.outfall.formats.encode.Selection;
import dev.outfall.testkit.ListedRows;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeEventFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"json", "avro", "parquet"})
  void namesSortInCommitOrderAcrossAFullRefresh(String format) throws Exception {
    Selection unpartitioned = Selection.of(ChangeEvents.columns(DirectSink.COLUMNS), List.of());
    FileSink sink = DirectSink.of(folder, DirectSink.Way.APPEND, format, unpartitioned).sink();
    List<Object> first = List.of(1, "a");
    List<Object> second = List.of(1, "b");

    commit(sink, new Receipt(1, 5, 0, 1), new ListedRows().add(null, first, "c", 0));
    commit(sink, new Receipt(1, 6, 0, 2), new ListedRows().add(first, second, "u", 0));
    commit(sink, new Receipt(2, 0, 0, 3), new ListedRows().add(second, null, "d", 0));

    assertThat(new Folder(folder, format).rows())
        .extracting(row -> row.get("op") + " " + (row.get("after") != null))
        .containsExactly("c true", "u true", "d false");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "format = 'csv' | CSV cannot hold the nested rows of change events",
        "partition_by = 'id' | change events cannot be partitioned",
        "versioned = true | only an overwrite has versions"
      })
  void refusesOptionsThatDoNotFit(String option, String message) throws IOException {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .sql(
                "CREATE SOURCE numbers WITH (connector = 'numbers', rows = 1);"
                    + "CREATE SINK events FROM numbers WITH (connector = 'file', path = 'out',"
                    + (" type = 'debezium', primary_key = 'id', " + option + ")"));

    assertThat(pipeline.problems())
        .map(Diagnostic::message)
        .singleElement()
        .asString()
        .contains(message);
  }

  private static void commit(FileSink sink, Receipt receipt, Rows rows) throws Exception {
    ListedRows.commit(sink, DirectSink.FLOW, receipt, rows);
  }
}
