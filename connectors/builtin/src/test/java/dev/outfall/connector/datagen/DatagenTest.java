package dev.outfall.connector.datagen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.Slice;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatagenTest {
  @TempDir Path folder;

  @Test
  void aSourceWithAnEndGivesItsRowsOnce() {
    pipeline("", "rows = 2").run().succeeded();
    pipeline("", "rows = 2").run().succeeded();
    TestPipeline pipeline = pipeline("", "rows = 3, rows_per_second = 1");
    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM kept"))
        .containsExactly("0|2024-01-01 00:00:00", "1|2024-01-01 00:00:01", "2|2024-01-01 00:00:02");
  }

  @Test
  void aSourceWithNoEndGivesEachRunOneSecondsWorth() {
    TestPipeline pipeline = pipeline("", "'datagen.rows.per.second' = 7, maxOffsetsPerTrigger = 3");

    pipeline.run().succeeded();
    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT count(*), sum(id) FROM kept")).containsExactly("14|91");
  }

  @Test
  void theShortestSequenceEndsTheSource() {
    TestPipeline pipeline =
        pipeline(
            "(n TINYINT, d DECIMAL(30,10), day DATE, s STRUCT<t: STRING>, at TIMESTAMP)",
            "'fields.n.start' = -1, 'fields.n.end' = 9, 'fields.D.start' = '0.5',"
                + " 'fields.day.start' = '2024-02-28', 'fields.day.end' = '2024-02-29',"
                + " 'fields.s.t.kind' = 'sequence', 'fields.at.start' = '2020-01-01"
                + " 01:00:00+01:00'");

    pipeline.run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM kept"))
        .containsExactly(
            "-1|0.5000000000|2024-02-28|{0}|2020-01-01 00:00:00",
            "0|1.5000000000|2024-02-29|{1}|2020-01-01 00:00:01");
  }

  @Test
  void randomValuesFillTheirBoundsEvenly() {
    TestPipeline pipeline =
        pipeline(
            "(n INT, d DECIMAL(3,2), s STRING, wide BIGINT)",
            "rows = 30000, 'fields.n.min' = -1, 'fields.n.max' = 1, 'fields.s.length' = 2,"
                + " 'fields.wide.min' = '-9223372036854775808',"
                + " 'fields.wide.max' = '9223372036854775806'");

    pipeline.run().succeeded();

    assertThat(
            pipeline.lines(
                "SELECT min(n), max(n), round(avg(int(n = 0)), 1), min(d), max(d), min(s), max(s),"
                    + " count(DISTINCT s), count(DISTINCT wide), round(avg(int(wide < 0)), 1)"
                    + " FROM kept"))
        .containsExactly("-1|1|0.3|0.00|9.99|aa|zz|676|30000|0.5");
  }

  @Test
  void valuesDependOnTheSeedButNotOnBatchesOrOtherColumns() {
    List<String> first = values("a", "(n INT, s STRING)", "seed = 1");

    assertThat(values("b", "(s STRING, x DATE, n INT)", "seed = 1, max_rows_per_batch = 2"))
        .isEqualTo(first);
    assertThat(values("c", "(n INT, s STRING)", "seed = 2")).doesNotContainAnyElementsOf(first);
    assertThat(first)
        .as("as in every release")
        .containsExactly("994196|nqgajpfszj", "185078|zalsdfxeoa", "418723|msgaenndiq");
  }

  @Test
  void makesEveryType() throws IOException {
    TestPipeline pipeline =
        pipeline(
            "(b BOOLEAN, y TINYINT, h SMALLINT, f FLOAT, d DOUBLE, n DECIMAL(38,38),"
                + " p DECIMAL(18,18), raw BINARY, w TIMESTAMP_NTZ, ym INTERVAL YEAR,"
                + " dt INTERVAL DAY TO SECOND, a ARRAY<ARRAY<STRING>>, m MAP<STRING, DATE>,"
                + " k MAP<BOOLEAN, STRUCT<t: TIMESTAMP, i: INTERVAL HOUR>>)",
            "rows = 50, 'fields.a.length' = 2");

    pipeline.run().succeeded();

    assertThat(
            pipeline.lines(
                "SELECT DISTINCT size(a), size(a[0]), map_keys(m), size(k), length(raw),"
                    + " contains(to_json(struct(*), map('ignoreNullFields', 'false')), ':null')"
                    + " FROM kept"))
        .containsExactly("2|1|[0, 1, 2]|1|10|false");
    assertThat(pipeline.verify("kept").verdict()).isEqualTo(Verdict.Result.OK);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'fields.m.min' = 1                       | 'fields.m.min' names no column
          'fields.n.length' = 1                    | 'fields.n.length' does not apply
          'fields.n.start' = 1, 'fields.n.max' = 2 | 'fields.n.max' does not apply
          'fields.n.max' = 128                     | 'fields.n.max' is not a value
          'fields.n.min' = '0.5'                   | 'fields.n.min' is not a value
          'fields.n.min' = '1e999999999'           | 'fields.n.min' is not a value
          'fields.n.min' = 3, 'fields.n.max' = 2   | leaves no value
          'fields.n.start' = 3, 'fields.n.end' = 2 | is below the sequence's start
          'fields.b.kind' = 'sequence'             | cannot make a sequence of BOOLEAN
          'fields.n.start' = 0, rows = 129         | room for only 128 of 129 rows
          """)
  void refusesOptionsThatItWouldNotHonour(String options, String message) throws IOException {
    assertThat(pipeline("(n TINYINT, b BOOLEAN)", options).problems())
        .extracting(Diagnostic::message)
        .singleElement()
        .asString()
        .contains(message);
  }

  @Test
  void aContinuousFeedKeepsItsPaceAndReportsItsLag() throws Exception {
    AtomicLong nanos = new AtomicLong();
    Feed feed = feed(new Schedule(1000, true, OptionalLong.of(100), 200), nanos);

    assertThat(feed.advance("500")).isEmpty();
    nanos.set(2_500_000_000L);
    assertThat(feed.advance("500")).contains("700");
    assertThat(feed.lagRows()).hasValue(50);
    nanos.set(60_000_000_000L);
    assertThat(feed.advance("900")).contains("1000");
    assertThat(feed.advance("1000")).isEmpty();
  }

  @Test
  void aLargeBatchIsSplitWithNoGap() throws Exception {
    Feed feed = feed(new Schedule(30_000, true, OptionalLong.empty(), 30_000), new AtomicLong());

    assertThat(((Slice.Splits) feed.read("5", "25000")).splits())
        .extracting(split -> ((RowRange) split).first() + "-" + ((RowRange) split).end())
        .containsExactly("5-10005", "10005-20005", "20005-25000");
  }

  private static Feed feed(Schedule schedule, AtomicLong nanos) {
    return new DatagenFeed(
        new DatagenSource(new StructType(), new RowGenerator(List.of()), schedule),
        true,
        nanos::get);
  }

  private List<String> values(String storage, String columns, String options) {
    TestPipeline pipeline =
        pipeline(columns, "rows = 3, " + options).storage(folder.resolve(storage));
    pipeline.run().succeeded();
    return pipeline.lines("SELECT n, s FROM kept");
  }

  private TestPipeline pipeline(String columns, String options) {
    return new TestPipeline(folder)
        .sql(
            ("CREATE SOURCE made " + columns + " WITH (connector = 'datagen', " + options + ");")
                + "CREATE SINK kept FROM made WITH (connector = 'memory')");
  }
}
