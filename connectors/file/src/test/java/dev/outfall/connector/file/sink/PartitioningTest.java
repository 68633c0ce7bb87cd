package dev.outfall.connector.file.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.Diagnostic;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitioningTest {
  private static final List<String> AWKWARD =
      Arrays.asList(null, "a/b", "..", "../../up", "5%2F", " größe ", "007", "a=b+c", "_x", "{*}");
  private static final String AWKWARD_ROWS =
      "id, array(NULL, 'a/b', '..', '../../up', '5%2F', ' größe ', '007', 'a=b+c', '_x', '{*}')[id]"
          + " AS shop";

  @TempDir Path folder;

  @Test
  void eachPartitionOfAShardIsOneFileWithoutThePartitionColumns() throws IOException {
    pipeline(6, "id % 2 AS odd, id, 'n' AS Shop", "partitionBy = 'shop, odd'").run().succeeded();

    List<Path> files = new Folder(folder.resolve("out"), "json").files();
    assertThat(files)
        .extracting(file -> folder.relativize(file.getParent()).toString())
        .containsExactly("out/Shop=n/odd=0", "out/Shop=n/odd=1");
    assertThat(files.get(1)).hasContent("{\"id\":1}\n{\"id\":3}\n{\"id\":5}\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "csv", "parquet"})
  void awkwardValuesComeBackExactlyAfterACrash(String format) throws IOException {
    TestPipeline pipeline =
        pipeline(10, AWKWARD_ROWS, "partition_by = 'shop', format = '" + format + "'");

    pipeline.run(Fault.crash(Step.BEFORE_COMMIT, 1)).failed(Failure.Kind.BUG);
    pipeline.run().succeeded();

    assertThat(
            SharedSpark.session()
                .read()
                .schema("id BIGINT, shop STRING")
                .option("header", true)
                .format(format)
                .load(folder.resolve("out").toString())
                .orderBy("id")
                .collectAsList())
        .extracting(row -> row.getString(1))
        .isEqualTo(AWKWARD);
    assertThat(pipeline.verify("archive").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @Test
  void pyarrowReadsAwkwardValuesExactly() throws IOException {
    pipeline(10, AWKWARD_ROWS, "partition_by = 'shop', format = 'parquet'").run().succeeded();

    assertThat(PythonReaders.parquet(folder.resolve("out")))
        .hasSize(10)
        .allSatisfy(
            row ->
                assertThat(row.get("shop"))
                    .isEqualTo(AWKWARD.get(((Long) row.get("id")).intValue())));
  }

  @ParameterizedTest
  @ValueSource(strings = {"format = 'csv', header = false", "format = 'parquet'"})
  void everyPartitionTypeReadsBack(String format) throws IOException {
    TestPipeline pipeline =
        pipeline(
            1,
            "true AS b, -1Y AS y, 0.1F AS f, double('NaN') AS d, 7.50 AS n, id,"
                + " DATE '1582-10-10' AS day, TIMESTAMP '1500-03-10 10:30:00.000001Z' AS `a.t`,"
                + " TIMESTAMP_NTZ '2024-03-10 02:30:00' AS `w=x`",
            "partition_by = 'b, y, f, d, n, day, a.t, w=x', " + format);

    pipeline.run().succeeded();

    assertThat(
            folder.resolve(
                "out/b=true/y=-1/f=0.1/d=NaN/n=7.50/day=1582-10-10"
                    + "/a.t=1500-03-10T10%3A30%3A00.000001Z/w%3Dx=2024-03-10T02%3A30%3A00"))
        .isNotEmptyDirectory();
    assertThat(pipeline.verify("archive").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @Test
  void aValueThatNoFolderCanHoldIsABadRow() throws IOException {
    TestPipeline pipeline =
        pipeline(
            6,
            "id, array('', '', '__HIVE_DEFAULT_PARTITION__', repeat('ü', 126),"
                + " CAST(X'FF' AS STRING), repeat('ü', 125))[id] AS shop",
            "partition_by = 'shop', on_error = 'dead_letter'");

    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT id, length(shop) FROM archive")).containsExactly("5|125");
    assertThat(pipeline.lines("SELECT reason FROM dead_letters ORDER BY record"))
        .zipSatisfy(
            List.of("from null", "from null", "from null", "too long", "not UTF-8"),
            (reason, cause) -> assertThat(reason).contains("column 'shop'", cause));
    assertThat(pipeline.verify("archive").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id, 1 AS shop          | shops      | cannot partition by 'shops': there is no such column
          id, 1 AS shop          | shop, SHOP | cannot partition by 'SHOP' twice
          id                     | id         | cannot partition by every column
          id, 1 AS _day          | _day       | column '_day': readers skip
          id, X'00' AS raw       | raw        | column 'raw': cannot partition by a column of type
          id, array(1) AS list   | list       | column 'list': cannot partition by a column of type
          """)
  void refusesColumnsThatCannotBeFolders(String columns, String by, String message)
      throws IOException {
    assertThat(pipeline(1, columns, "partition_by = '" + by + "'").problems())
        .extracting(Diagnostic::message)
        .singleElement()
        .asString()
        .contains(message);
  }

  private TestPipeline pipeline(int rows, String columns, String options) {
    return new TestPipeline(folder)
        .sql(
            "CREATE SOURCE numbers WITH (connector = 'numbers', rows = "
                + rows
                + "); CREATE SINK archive AS SELECT "
                + columns
                + " FROM numbers WITH (connector = 'file', path = 'out', "
                + options
                + ")");
  }
}
