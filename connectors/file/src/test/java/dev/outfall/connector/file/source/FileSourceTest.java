package dev.outfall.connector.file.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.Diagnostic;
import dev.outfall.testkit.Outcome;
import dev.outfall.testkit.TestPipeline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
  private static final String COLUMNS = "(id INT, name STRING)";

  @TempDir Path folder;
  private TestPipeline pipeline;

  @BeforeEach
  void makePipeline() {
    pipeline = new TestPipeline(folder.resolve("project"));
  }

  private TestPipeline source(String columns, String options) {
    return pipeline.sql(
        "CREATE SOURCE src "
            + columns
            + " WITH (connector = 'file', "
            + options
            + ");"
            + "CREATE SINK result FROM src WITH (connector = 'memory')");
  }

  private List<String> rows() {
    return pipeline.lines("SELECT * FROM result ORDER BY 1");
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {COLUMNS, ""})
  void readsCsvAsPeopleSaveIt(String columns) throws IOException {
    pipeline.write("in/a.csv", "id,name\n1,\"say \"\"hi\"\"\"\n\n,\n2,\"two\nlines\"");
    pipeline.write("in/b.csv", "\uFEFFNAME,Id\r\nC:\\dir\\,3\r\n");
    pipeline.write("in/c.csv.gz", gzip("id,name\n4,größe\n"));
    source(columns, "path = 'in', format = 'csv'").run().succeeded();
    assertThat(rows()).containsExactly("1|say \"hi\"", "2|two\nlines", "3|C:\\dir\\", "4|größe");
  }

  @Test
  void namesEachOptionThatAFileNeedsEvenWithDeadLettersOn() throws IOException {
    pipeline.write(
        "in.csv",
        "Umsatz März\nday;amount;note\n31.01.2024;1,5; größe \n01.02.2024;2,25;NA\n"
            .getBytes(ISO_8859_1));
    String columns = "(day DATE, amount DECIMAL(5,2), note STRING)";
    String options = "path = 'in.csv', on_error = 'dead_letter'";
    for (String next :
        List.of(
            "encoding = 'windows-1252'",
            "skip_rows = 1",
            "delimiter = ';'",
            "dateFormat = 'dd.MM.yyyy'",
            "decimal_separator = ','")) {
      assertThat(source(columns, options).run().refused())
          .contains("in.csv", "set " + next.split(" ", 2)[0]);
      options += ", " + next;
    }
    options +=
        ", nullValue = 'NA', ignoreLeadingWhiteSpace = true, ignoreTrailingWhiteSpace = true";
    source(columns, options).run().succeeded();
    assertThat(rows()).containsExactly("2024-01-31|1.50|größe", "2024-02-01|2.25|NULL");
    assertThat(pipeline.lines("SELECT * FROM dead_letters")).isEmpty();
  }

  @Test
  void readsTabsWithNoHeaderAndNoQuotes() throws IOException {
    pipeline.write("in.tsv", "1\t\"a\n2\tb\"\n");
    source(COLUMNS, "path = 'in.tsv', format = 'csv', sep = '\\t', header = false, quote = ''")
        .run()
        .succeeded();
    assertThat(rows()).containsExactly("1|\"a", "2|b\"");
  }

  @Test
  void keepsBadJsonRecordsAsDeadLetters() throws IOException {
    pipeline.write("in/a.jsonl", "{\"id\":1}\n{\"id\":\"two\"}\n{\"id\":3,\"na");
    pipeline.write("in/b.json.gz", gzip("[\n  {\"id\": 4, \"name\": \"d\"},\n  {\"id\": []}\n]"));
    source(COLUMNS, "path = 'in', format = 'json', on_error = 'dead_letter'").run().succeeded();
    assertThat(rows()).containsExactly("1|NULL", "4|d");
    assertThat(pipeline.lines("SELECT position, record, reason FROM dead_letters ORDER BY 1"))
        .containsExactly(
            "in/a.jsonl:2|{\"id\":\"two\"}|column 'id': 'two' is not a valid INT",
            "in/a.jsonl:3|{\"id\":3,\"na|the JSON is cut off",
            "in/b.json.gz:3|{\"id\": []}|column 'id': '[]' is not a valid INT");
  }

  @Test
  void stopsAtABadRowAndCarriesOnOnceItIsMended() throws IOException {
    pipeline.write("in/a.csv", "id,name\n1,a\nx,b\n");
    assertThat(source(COLUMNS, "path = 'in/*.csv'").run().refused())
        .contains("in/a.csv:3", "column 'id'", "'x'");
    pipeline.write("in/a.csv", "id,name\n1,a\n2,b\n");
    pipeline.run().succeeded();
    assertThat(rows()).containsExactly("1|a", "2|b");
  }

  @Test
  void readsAnOldFileAndReportsAChangedOneButNotACopiedProject() throws IOException {
    pipeline.write("in/a.csv", "id,name\n1,a\n");
    source(COLUMNS, "path = 'in', format = 'csv'").run().succeeded();
    FileUtils.copyDirectory(pipeline.folder().toFile(), folder.resolve("copy").toFile(), false);
    pipeline = new TestPipeline(folder.resolve("copy"));
    source(COLUMNS, "path = 'in', format = 'csv'").run().succeeded();

    Files.setLastModifiedTime(
        pipeline.write("in/old.csv", "id,name\n2,b\n"), FileTime.fromMillis(0));
    pipeline.write("in/a.csv", "id,name\n9,z\n");
    assertThat(pipeline.run().refused()).contains("in/a.csv changed", "on_changed_file");
    assertThat(rows()).containsExactly("1|a", "2|b");
    Outcome ignoring =
        source(COLUMNS, "path = 'in', format = 'csv', on_changed_file = 'ignore'").run();
    assertThat(ignoring.succeeded().warnings()).singleElement().asString().contains("in/a.csv");
  }

  @Test
  void addsAColumnThatAppearsAndLeavesOneThatVanishesNull() throws IOException {
    pipeline.write("in/a.csv", "id,name\n1,a\n");
    source("", "path = 'in', format = 'csv'").run().succeeded();
    pipeline.write("in/shop=x/b.csv", "price,id\n7.05,2\n");
    assertThat(pipeline.run().succeeded().warnings())
        .anyMatch(warning -> warning.contains("b.csv has no column 'name'"));
    assertThat(pipeline.lines("SELECT id, name, price, shop FROM result ORDER BY 1"))
        .containsExactly("1|a|NULL|NULL", "2|NULL|7.05|x");
  }

  @Test
  void followsNewFilesAndNewJsonFields() throws IOException {
    pipeline.write("in/a.json", "{\"id\":1,\"s\":{\"a\":1}}");
    try (TestPipeline.Running running =
        source("", "path = 'in', format = 'json', poll_interval = '20 ms'").start()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> pipeline.status("result").committed() == 1);
      pipeline.write("in/b.json", "{\"id\":2,\"s\":{\"b\":\"x\"}}");
      await().atMost(Duration.ofMinutes(1)).until(() -> pipeline.status("result").committed() == 2);
      running.stop().succeeded();
    }
    assertThat(pipeline.lines("SELECT id, s.a, s.b FROM result ORDER BY 1"))
        .containsExactly("1|1|NULL", "2|NULL|x");
  }

  @Test
  void readsTextLinesWithTheValuesOfTheirFolders() throws IOException {
    pipeline.write("in/day=2024-03-31/who=a%2Fb/x.txt", "one, \"two\"\r\n\n");
    source("", "path = 'in', format = 'text'").run().succeeded();
    assertThat(pipeline.lines("SELECT value, day, typeof(day), who FROM result ORDER BY 1"))
        .containsExactly("|2024-03-31|date|a/b", "one, \"two\"|2024-03-31|date|a/b");
  }

  @Test
  void warnsOfAFileOfNothingButBadRowsAndReadsItAgainUnderANewName() throws IOException {
    String options = "path = 'in', format = 'csv', on_error = 'dead_letter'";
    Path file = pipeline.write("in/a.csv", "id,name\n1,x\n2,x\n3,x\n");
    assertThat(
            source("(id STRING, name STRING NOT NULL)", options + ", nullValue = 'x'")
                .run()
                .succeeded()
                .warnings())
        .singleElement()
        .asString()
        .contains("in/a.csv has no good row, and gave 3 dead letters", "NOT NULL", "a new name");
    assertThat(pipeline.lines("SELECT position FROM dead_letters ORDER BY 1"))
        .containsExactly("in/a.csv:2", "in/a.csv:3", "in/a.csv:4");
    Files.move(file, file.resolveSibling("b.csv"));
    source("(id STRING, name STRING)", options).run().succeeded();
    assertThat(rows()).containsExactly("1|x", "2|x", "3|x");
  }

  @Test
  void keepsTheValuesOfFoldersAsTheyWereMeant() throws IOException {
    pipeline.write("in/zip=10115/shop=gr%C3%B6%C3%9Fe/a.csv", "id\n1\n");
    pipeline.write("in/zip=10115/shop=50%de/a.csv", "id\n2\n");
    source("", "path = 'in', format = 'csv'").run().succeeded();
    pipeline.write("in/zip=01067/shop=x/a.csv", "id\n3\n");
    assertThat(pipeline.run().refused()).contains("column 'zip': '01067' would not keep");
    assertThat(rows()).containsExactly("1|10115|größe", "2|10115|50%de");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json", "parquet"})
  void readsEveryValueThatTheFileSinkWrote(String format) {
    TestPipeline writer =
        new TestPipeline(folder.resolve("writer"))
            .sql(
                """
                CREATE SOURCE n WITH (connector = 'numbers', rows = 4);
                CREATE SINK files AS SELECT
                  id,
                  get(array('a/b: ö [1]', ' 100%41 ', '007'), CAST(id AS INT)) AS shop,
                  CASE id WHEN 0 THEN TIMESTAMP '2024-03-31 02:30:00.123456Z' END AS at,
                  get(array('', ' ', 'say "a,b"\\r\\n'), CAST(id AS INT)) AS note,
                  CASE id WHEN 0 THEN X'' WHEN 1 THEN X'FF00' END AS bytes,
                  CASE id WHEN 0 THEN double('NaN') WHEN 1 THEN 2e23 END AS ratio,
                  CASE id WHEN 0 THEN 12345678901234567890123456.789 END AS amount,
                  CASE id WHEN 0 THEN DATE '1500-02-28' END AS day,
                  CASE id WHEN 0 THEN TIMESTAMP_NTZ '2024-03-10 02:30:00' END AS clock,
                  CASE id WHEN 0 THEN INTERVAL '-1 02:03:04.5' DAY TO SECOND END AS span,
                  CASE id WHEN 0 THEN map(1, array(named_struct('a', ''), NULL)) END AS nested
                FROM n
                WITH (connector = 'file', path = '../project/in', format = '${format}', partition_by = 'id, shop, at')
                """)
            .set("format", format);
    writer.run().succeeded();
    source(
            "(id BIGINT, shop STRING, at TIMESTAMP, note STRING, bytes BINARY, ratio DOUBLE, amount"
                + " DECIMAL(29,3), day DATE, clock TIMESTAMP_NTZ, span INTERVAL DAY TO SECOND,"
                + " nested MAP<INT, ARRAY<STRUCT<a: STRING>>>)",
            "path = 'in', format = '"
                + format
                + (format.equals("csv") ? "', keep_empty = true" : "'"))
        .run()
        .succeeded();
    assertThat(
            pipeline.lines(
                "SELECT id, shop, at, note, hex(bytes), ratio = 2e23, isnan(ratio), amount, day,"
                    + " clock, span, nested FROM result ORDER BY 1"))
        .containsExactly(
            "0|a/b: ö [1]|2024-03-31 02:30:00.123456|||false|true|12345678901234567890123456.789"
                + "|1500-02-28|2024-03-10 02:30:00|INTERVAL '-1 02:03:04.5' DAY TO SECOND"
                + "|{1 -> [{}, null]}",
            "1| 100%41 |NULL| |FF00|true|false|NULL|NULL|NULL|NULL|NULL",
            "2|007|NULL|say \"a,b\"\r\n|NULL|NULL|false|NULL|NULL|NULL|NULL|NULL",
            "3|NULL|NULL|NULL|NULL|NULL|false|NULL|NULL|NULL|NULL|NULL");
  }

  @Test
  void reportsWhatIsWrongWithItsDeclaration() throws IOException {
    assertThat(source(COLUMNS, "path = 'in'").problems())
        .map(Diagnostic::message)
        .singleElement()
        .asString()
        .contains("'format' is needed");
    assertThat(source(COLUMNS, "path = 'in.json', header = true").problems())
        .map(Diagnostic::message)
        .singleElement()
        .asString()
        .contains("'header' does not apply");
    assertThat(source("", "path = 'in.csv'").run().refused())
        .contains("in.csv does not exist", "declare the columns");
  }
}
