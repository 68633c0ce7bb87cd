package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PythonReaders;
import io.delta.sql.DeltaSparkSessionExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline with one Delta sink, and other clients of its table. */
abstract class TableTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static SparkSession deltaSpark;

  TestPipeline pipeline;
  Path table;

  @BeforeEach
  final void makePipeline(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
    table = folder.resolve("table");
  }

  /** Sends these columns for each id below a number, in one batch with what is new. */
  final TestPipeline send(int rows, String columns, String... options) {
    return sendInBatches(rows, 1_000_000, columns, options);
  }

  final TestPipeline sendInBatches(int rows, int batch, String columns, String... options) {
    return pipeline.sql(
        """
        CREATE SOURCE numbers WITH (connector = 'numbers', rows = %d, batch = %d, shard = %d);
        CREATE SINK out AS SELECT %s FROM numbers WITH (connector = 'delta', path = '%s'%s);
        """
            .formatted(
                rows,
                batch,
                batch,
                columns,
                table,
                Arrays.stream(options).map(option -> ", " + option).collect(Collectors.joining())));
  }

  /** Runs statements with Delta's own Spark writer. Each names the table {@code $t}. */
  final void spark(String... statements) {
    if (deltaSpark == null) {
      SharedSpark.session();
      deltaSpark = SparkSession.builder().withExtensions(new DeltaSparkSessionExtension()).create();
      deltaSpark
          .conf()
          .set(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
      deltaSpark.conf().set("spark.databricks.delta.snapshotPartitions", 1);
    }
    for (String statement : statements) {
      deltaSpark.sql(statement.replace("$t", "delta.`" + table + "`")).collectAsList();
    }
  }

  /** Runs Python in which {@code t} is the table's folder. */
  final void python(String code) throws IOException {
    PythonReaders.run("t = args[0]\n" + code, table.toString());
  }

  /** Reads the table with delta-rs, as lines of values joined by "|". */
  final List<String> lines() throws IOException {
    return lines("SELECT * FROM t");
  }

  final List<String> lines(String query) throws IOException {
    return PythonReaders.delta(table, query).stream()
        .map(row -> row.values().stream().map(String::valueOf).collect(Collectors.joining("|")))
        .toList();
  }

  final List<String> deadLetters() {
    return pipeline.lines("SELECT reason FROM dead_letters");
  }

  /** Checks that Delta's Spark reader finds exactly what was sent. */
  final void assertVerified() throws IOException {
    assertThat(pipeline.verify("out")).matches(verdict -> verdict.verdict() == Verdict.Result.OK);
  }

  /** Returns the log's actions of one kind, oldest first. */
  final List<JsonNode> actions(String kind) throws IOException {
    List<JsonNode> actions = new ArrayList<>();
    for (String entry : files("_delta_log/\\d+\\.json")) {
      for (String line : Files.readAllLines(table.resolve(entry))) {
        Optional.ofNullable(JSON.readTree(line).get(kind)).ifPresent(actions::add);
      }
    }
    return actions;
  }

  /** Returns the paths in the table's folder that match a pattern. */
  final List<String> files(String pattern) throws IOException {
    try (Stream<Path> files = Files.walk(table)) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> table.relativize(file).toString())
          .filter(name -> name.matches(pattern))
          .sorted()
          .toList();
    }
  }
}
