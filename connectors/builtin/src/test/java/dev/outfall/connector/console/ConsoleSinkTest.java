package dev.outfall.connector.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.testkit.ListedRows;
import dev.outfall.testkit.TestPipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsoleSinkTest {
  @TempDir Path folder;

  @Test
  void printsTheFirstRowsOfEachBatchAndCountsTheRest() {
    String columns = "id * 5 AS n, array('a\\nb', NULL, '\\u001b[2J')[id % 3] AS s, array(id) AS a";

    assertThat(printed("rows = 6, batch = 5, shard = 2", columns, "numRows = 3"))
        .isEqualTo(
            """
            screen, batch 0: 5 rows
            +----+-----------+-----+
            |  n | s         | a   |
            +----+-----------+-----+
            |  0 | a\\nb      | [0] |
            |  5 | NULL      | [1] |
            | 10 | \\u001b[2J | [2] |
            +----+-----------+-----+
            2 rows not shown; raise num_rows to see more
            screen, batch 1: 1 row
            +----+-----------+-----+
            |  n | s         | a   |
            +----+-----------+-----+
            | 25 | \\u001b[2J | [5] |
            +----+-----------+-----+\
            """);
  }

  @ParameterizedTest
  @CsvSource({
    "true, a🐦cdefghijklmnopq...",
    "false, a🐦cdefghijklmnopqrstu",
    "5, a🐦...",
    "2, a🐦"
  })
  void cutsValuesAtAWidth(String truncate, String shown) {
    assertThat(printed("rows = 1", "'a🐦cdefghijklmnopqrstu' AS s", "truncate = " + truncate))
        .contains("| " + shown + " |");
  }

  @Test
  void marksUpsertsAndShowsOnlyTheKeyOfADelete() throws Exception {
    List<String> tables = new ArrayList<>();
    Sampler sampler = new Sampler(StructType.fromDDL("id INT, name STRING"), List.of("id"), 20, 0);

    ListedRows.commit(
        new ConsoleSink("screen", sampler, tables::add),
        new FlowId("pipeline", "screen", "screen"),
        new Receipt(1, 0, 0, 1),
        new ListedRows().delete(1, null).add(2, null));

    assertThat(tables)
        .containsExactly(
            """
            screen, batch 0: 2 rows
            +-----+----+------+
            | +/- | id | name |
            +-----+----+------+
            | -   |  1 |      |
            | +   |  2 | NULL |
            +-----+----+------+\
            """);
  }

  private String printed(String source, String columns, String options) {
    return new TestPipeline(folder)
        .sql(
            ("CREATE SOURCE numbers WITH (connector = 'numbers', " + source + ");")
                + ("CREATE SINK screen AS SELECT " + columns + " FROM numbers")
                + (" WITH (connector = 'console', " + options + ")"))
        .run()
        .succeeded()
        .console();
  }
}
