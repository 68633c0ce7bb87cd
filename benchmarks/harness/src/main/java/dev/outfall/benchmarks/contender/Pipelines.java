package dev.outfall.benchmarks.contender;

import dev.outfall.benchmarks.data.Order;
import dev.outfall.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;

/** Outfall's pipeline for each job. An option is set only where the job's definition needs it. */
final class Pipelines {
  private static final String PARQUET = "connector = 'file', path = '${input}', format = 'parquet'";
  private static final String TOPIC_IN =
      "connector = 'kafka', brokers = '${brokers}', topic = '${input}'";
  private static final String TOPIC_OUT =
      "connector = 'kafka', brokers = '${brokers}', topic = '${topic}', primary_key = 'id'";
  private static final String POSTGRES = "connector = 'jdbc', url = '${url}', table = 'orders'";
  private static final String DELTA = "connector = 'delta', path = '${table}'";
  private static final String TABLE_AND_VIEW =
      """
      CREATE STREAMING TABLE kept AS SELECT * FROM STREAM orders;
      CREATE MATERIALIZED VIEW totals AS
      SELECT customer_id % 1000 AS bucket, count(*) AS n, sum(amount) AS total FROM kept GROUP BY customer_id % 1000;
      """;

  private Pipelines() {}

  static String of(Job job, boolean realTime) throws IOException {
    return switch (job) {
      case PARQUET_POSTGRES -> source(PARQUET) + sink(POSTGRES);
      case PARQUET_KAFKA -> source(PARQUET) + sink(TOPIC_OUT);
      case KAFKA_POSTGRES -> source(TOPIC_IN) + sink(POSTGRES);
      case UPSERTS -> source(PARQUET) + sink(POSTGRES + ", type = 'upsert', primary_key = 'id'");
      case PARQUET_DELTA -> source(PARQUET + ", max_bytes_per_batch = '100 GB'") + sink(DELTA);
      case SMALL_BATCHES -> source(PARQUET + ", max_files_per_batch = '1'") + sink(DELTA);
      case LATENCY ->
          source(TOPIC_IN) + sink(TOPIC_OUT + (realTime ? ", trigger = 'real_time'" : ""));
      // The default wait between listings would hide a difference between the two sizes.
      case VIEW -> source(PARQUET + ", poll_interval = '20 ms'") + TABLE_AND_VIEW;
      case QUICKSTART -> Files.readString(Checkout.resolve("examples/quickstart/pipeline.sql"));
    };
  }

  private static String source(String options) {
    return "CREATE SOURCE orders (%s) WITH (%s);\n".formatted(Order.COLUMNS, options);
  }

  private static String sink(String options) {
    return "CREATE SINK delivered FROM orders WITH (%s);\n".formatted(options);
  }
}
