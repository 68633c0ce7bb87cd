package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A pipeline that sends rows, given as SQL, to a sink named {@code subject}. */
final class Feeder {
  private final TestPipeline pipeline;
  private final Map<String, String> options;
  private String grouping = "";

  Feeder(Path folder, SinkFixture destination) {
    this.pipeline = new TestPipeline(folder);
    this.options = new HashMap<>(destination.options());
  }

  Feeder with(String option, String value) {
    options.put(option, value);
    return this;
  }

  Feeder groupedBy(String columns) {
    grouping = columns.isEmpty() ? "" : " GROUP BY " + columns;
    return this;
  }

  /** Declares a query over this many numbers, which form one shard. */
  TestPipeline query(int rows, String columns) {
    return pipeline.sql(
        "SET pipeline.name = test; CREATE SOURCE numbers WITH (connector = 'numbers', rows = "
            + rows
            + ", shard = 1000000, batch = 1000000);"
            + "CREATE SINK subject AS SELECT "
            + columns
            + " FROM numbers"
            + grouping
            + " WITH ("
            + TestPipeline.options(options)
            + ")");
  }

  /** Delivers with dead letters on, and returns each dead letter's id and reason. */
  List<String> rejectedOf(int rows, String columns) throws IOException {
    with("on_error", "dead_letter").query(rows, columns).run().succeeded();
    assertVerified();
    return pipeline
        .lines("SELECT get_json_object(record, '$.id') AS id, reason FROM dead_letters")
        .stream()
        .sorted()
        .toList();
  }

  /** Returns a column whose row n has the nth value, and whose later rows have the last. */
  static String column(String name, String... values) {
    return IntStream.range(0, values.length - 1)
            .mapToObj(i -> "WHEN " + i + " THEN " + values[i])
            .collect(joining(" ", "CASE id ", " ELSE "))
        + values[values.length - 1]
        + " END AS "
        + name;
  }

  Verdict verify() throws IOException {
    return pipeline.verify("subject");
  }

  void assertVerified() throws IOException {
    Verdict verdict = verify();
    assertThat(verdict.verdict()).as("%s", verdict).isEqualTo(Verdict.Result.OK);
  }
}
