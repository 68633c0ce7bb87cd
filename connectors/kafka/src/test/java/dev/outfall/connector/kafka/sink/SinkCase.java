package dev.outfall.connector.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline of its own name, whose sink {@code s} sends a query of numbers to a new topic. */
abstract class SinkCase {
  TestTopic topic;
  TestPipeline pipeline;

  @BeforeEach
  final void setUp(@TempDir Path folder) throws Exception {
    topic = new TestTopic();
    pipeline = new TestPipeline(folder);
  }

  /** Declares the sink. Up to 100 rows make a batch, in shards of 50. */
  TestPipeline feed(int rows, String columns, String... options) {
    return feedWith(
        rows,
        columns,
        Stream.concat(Stream.of(options), Stream.of("topic = '" + topic.name + "'"))
            .collect(Collectors.joining(", ", "brokers = '" + topic.server.brokers() + "', ", "")));
  }

  TestPipeline feedWith(int rows, String columns, String options) {
    return pipeline.sql(
        """
        SET pipeline.name = %s;
        CREATE SOURCE n WITH (connector = 'numbers', rows = %d, batch = 100, shard = 50);
        CREATE SINK s AS SELECT %s FROM n WITH (connector = 'kafka', %s)
        """
            .formatted(topic.name, rows, columns, options));
  }

  TestTopic receipts() throws Exception {
    return new TestTopic("outfall-receipts-" + topic.name);
  }

  void assertVerified() throws IOException {
    Verdict verdict = pipeline.verify("s");
    assertThat(verdict.verdict()).as("%s", verdict).isEqualTo(Verdict.Result.OK);
  }

  void assertUnknown(String why) throws IOException {
    Verdict verdict = pipeline.verify("s");
    assertThat(verdict.verdict()).isEqualTo(Verdict.Result.UNKNOWN);
    assertThat(verdict.detail()).contains(why);
  }

  List<String> reasons() {
    return pipeline.lines("SELECT reason FROM dead_letters");
  }

  static List<String> ids(int count) {
    return IntStream.range(0, count).mapToObj(id -> "{\"id\":" + id + "}").toList();
  }
}
