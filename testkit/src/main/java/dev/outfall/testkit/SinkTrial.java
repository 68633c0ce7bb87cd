package dev.outfall.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.status.Status;
import dev.outfall.engine.verify.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One destination with a pipeline that feeds it numbered rows: what the suite's tests start from.
 */
record SinkTrial(TestPipeline pipeline, SinkFixture destination) {
  static final String SINK = "subject";

  /** A column that differs each time it is computed, so a batch computed twice cannot pass. */
  static final String ROWS = "SELECT id, concat('row ', id) AS name, uuid() AS token FROM numbers";

  /** Declares a sink of the query, over this many numbers in batches of 10 with two shards each. */
  TestPipeline feed(long rows, String query, String... options) {
    return pipeline.sql(
        source(rows) + "CREATE SINK " + SINK + " AS " + query + " " + with(options));
  }

  /**
   * Declares a sink of a view that holds the last two of this many numbers, each named after how
   * many there are.
   */
  TestPipeline view(long rows, String... options) {
    return pipeline.sql(
        source(rows)
            + "CREATE MATERIALIZED VIEW newest AS SELECT id, concat('of ', count(*) OVER ()) AS"
            + " name FROM numbers ORDER BY id DESC LIMIT 2; CREATE SINK "
            + SINK
            + " FROM newest "
            + with(options));
  }

  boolean readsBack() throws Exception {
    PlannedSink planned = pipeline.engine().validate().sinks().get(0);
    try (Sink sink = planned.factory().create(planned.columns())) {
      return sink instanceof ReadBack;
    }
  }

  /** Tells whether the connector lacks a mode, and if so checks that it is refused. */
  boolean refuses(Mode mode) throws IOException {
    if (destination.refusedModes().contains(mode)) {
      assertThat(feed(1, ROWS, "type = '" + mode + "'").run().refused())
          .contains("sink '" + SINK + "'", "format");
      return true;
    }
    boolean lacks = guarantee(mode).isEmpty();
    if (lacks) {
      assertThat(feed(1, ROWS, "type = '" + mode + "'").run().refused())
          .contains("has no mode '" + mode + "'");
    }
    return lacks;
  }

  /** Returns what the connector promises in a mode, if it has that mode with these options. */
  Optional<Guarantee> guarantee(Mode mode) {
    return pipeline.connectors().sinks().stream()
        .filter(sink -> sink.name().equals(destination.options().get("connector")))
        .findFirst()
        .map(sink -> sink.modes().get(mode))
        .filter(unused -> !destination.refusedModes().contains(mode));
  }

  static String source(long rows) {
    return source(rows, 5);
  }

  static String source(long rows, int shard) {
    return "SET pipeline.name = suite; CREATE SOURCE numbers WITH (connector = 'numbers', rows = %d, batch = 10, shard = %d);\n"
        .formatted(rows, shard);
  }

  String with(String... options) {
    return Stream.concat(Stream.of(TestPipeline.options(destination.options())), Stream.of(options))
        .collect(Collectors.joining(", ", "WITH (", ");\n"));
  }

  PlannedSink planned() throws IOException {
    return feed(0, ROWS).engine().validate().sinks().get(0);
  }

  /** Reads these columns with the destination's own client, in canonical form. */
  List<Map<String, @Nullable Object>> read(StructType columns) throws Exception {
    return destination.rows().stream().map(row -> Canonical.struct(columns, row)).toList();
  }

  /** Reads these columns, each row as its values joined by "|". */
  List<String> lines(String columns) throws Exception {
    return lines(destination.rows(), columns);
  }

  /** Reads these columns of what a sink of this mode has left. */
  List<String> currentLines(Mode mode, String columns) throws Exception {
    return lines(destination.currentRows(mode), columns);
  }

  private static List<String> lines(List<Map<String, @Nullable Object>> rows, String columns) {
    StructType type = StructType.fromDDL(columns);
    return rows.stream()
        .map(row -> Canonical.struct(type, row))
        .map(row -> row.values().stream().map(String::valueOf).collect(Collectors.joining("|")))
        .toList();
  }

  /** Asserts that the rows of {@link #ROWS} arrived as the sink's guarantee says. */
  void assertDelivered(long rows, Guarantee guarantee) throws Exception {
    List<String> expected = LongStream.range(0, rows).mapToObj(id -> id + "|row " + id).toList();
    List<String> found = lines("id BIGINT, name STRING");
    assertThat(guarantee == Guarantee.EXACTLY_ONCE ? found : found.stream().distinct().toList())
        .containsExactlyInAnyOrderElementsOf(expected);
    Status.SinkStatus status = pipeline.status(SINK);
    assertThat(List.of(status.attempted(), status.committed(), status.pending(), status.rejected()))
        .containsExactly(rows, rows, 0L, 0L);
  }

  /** Asserts that {@code verify} agrees, or says that it cannot tell if the sink cannot be read. */
  void assertVerified() throws Exception {
    Verdict verdict = pipeline.verify(SINK);
    if (verdict.verdict() == Verdict.Result.UNKNOWN) {
      assertThat(verdict.detail()).contains("cannot read its rows back");
    } else {
      assertThat(verdict.verdict()).as("%s", verdict).isEqualTo(Verdict.Result.OK);
    }
  }

  /** Copies a storage folder. A sink's home is part of its destination, so the copies share it. */
  static void copyStorage(Path from, Path to) throws IOException {
    Path home = from.resolve("sinks/" + SINK + "/home");
    Files.createDirectories(home);
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(file -> !file.startsWith(home)).toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
    Files.createSymbolicLink(to.resolve(from.relativize(home)), home);
  }
}
