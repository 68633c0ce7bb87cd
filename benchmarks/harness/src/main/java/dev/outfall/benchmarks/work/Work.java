package dev.outfall.benchmarks.work;

import static dev.outfall.benchmarks.contender.Contender.FLINK_AT_LEAST_ONCE;
import static dev.outfall.benchmarks.contender.Contender.FLINK_EXACTLY_ONCE;
import static dev.outfall.benchmarks.contender.Contender.LIMIT;
import static dev.outfall.benchmarks.contender.Contender.OUTFALL;
import static dev.outfall.benchmarks.contender.Contender.SPARK_DEFAULT;
import static dev.outfall.benchmarks.contender.Contender.SPARK_TUNED;
import static dev.outfall.benchmarks.report.Target.growsAtMost;
import static dev.outfall.benchmarks.report.Target.timesFaster;
import static dev.outfall.benchmarks.work.Delivery.WHOLE;

import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.contender.Job;
import dev.outfall.benchmarks.report.Series;
import dev.outfall.benchmarks.report.Table;
import dev.outfall.benchmarks.report.Target;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** Each work with its size, its contenders and its targets. */
public enum Work {
  PARQUET_POSTGRES,
  PARQUET_KAFKA,
  KAFKA_POSTGRES,
  UPSERTS,
  PARQUET_DELTA,
  SMALL_BATCHES,
  LATENCY,
  QUICKSTART,
  VIEW,
  SCALING;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public List<Contender> contenders() {
    return switch (this) {
      case PARQUET_POSTGRES, PARQUET_KAFKA ->
          List.of(
              OUTFALL, SPARK_DEFAULT, SPARK_TUNED, FLINK_AT_LEAST_ONCE, FLINK_EXACTLY_ONCE, LIMIT);
      case KAFKA_POSTGRES, UPSERTS ->
          List.of(OUTFALL, SPARK_DEFAULT, SPARK_TUNED, FLINK_AT_LEAST_ONCE, FLINK_EXACTLY_ONCE);
      case PARQUET_DELTA, SMALL_BATCHES, QUICKSTART -> List.of(OUTFALL, SPARK_DEFAULT, SPARK_TUNED);
      case LATENCY -> List.copyOf(EnumSet.complementOf(EnumSet.of(LIMIT)));
      case VIEW, SCALING -> List.of(OUTFALL);
    };
  }

  public Table run(Bench bench) throws Exception {
    Deliveries deliveries = new Deliveries(bench);
    long rows = bench.scaled(10_000_000);
    return switch (this) {
      case PARQUET_POSTGRES ->
          table(
              count(rows) + " rows, Parquet to PostgreSQL",
              new StartUp(
                      deliveries.parquetToPostgres(rows, ""),
                      deliveries.parquetToPostgres(1000, ""))
                  .race(bench, contenders()),
              timesFaster(WHOLE, 1.7),
              timesFaster(StartUp.WITHOUT, 2.2));
      case PARQUET_KAFKA ->
          table(
              count(rows) + " rows, Parquet to Kafka as keyed JSON",
              deliveries.parquetToKafka(rows).race(bench, contenders()),
              timesFaster(WHOLE, 1));
      case KAFKA_POSTGRES ->
          table(
              count(rows / 2) + " JSON records, Kafka to PostgreSQL",
              deliveries.raceKafkaToPostgres(rows / 2, contenders()),
              timesFaster(WHOLE, 2));
      case UPSERTS ->
          table(
              count(rows / 5) + " upserts into " + count(rows / 10) + " PostgreSQL rows",
              deliveries.upserts(rows / 5).race(bench, contenders()),
              timesFaster(WHOLE, 2));
      case PARQUET_DELTA ->
          table(
              count(rows) + " rows, Parquet to Delta in one batch",
              deliveries.parquetToDelta(rows).race(bench, contenders()),
              timesFaster(WHOLE, 0.9));
      case SMALL_BATCHES -> {
        int batches = (int) bench.scaled(100);
        yield table(
            batches + " batches of 1,000 rows to Delta",
            deliveries.smallBatches(batches).race(bench, contenders()),
            timesFaster(WHOLE, 2.5));
      }
      case LATENCY ->
          table(
              "Kafka to Kafka at 1,000 rows a second, until a committed reader sees the row",
              Latency.race(bench, contenders()),
              timesFaster(Latency.P50, 1),
              timesFaster(Latency.P99, 1));
      case QUICKSTART ->
          table(
              "The quickstart, start to exit",
              deliveries.quickstart().race(bench, contenders()),
              timesFaster(WHOLE, 1.5));
      case VIEW -> {
        Series small = ofSize(rows / 10);
        Series large = ofSize(rows);
        ViewRefresh.measure(bench, rows / 10, small);
        ViewRefresh.measure(bench, rows, large);
        yield table(
            "1,000 new rows into a GROUP BY view",
            List.of(small, large),
            growsAtMost(ViewRefresh.WARM, large.name(), small.name(), 1.5),
            growsAtMost(WHOLE, large.name(), small.name(), 1.5));
      }
      case SCALING -> {
        Series small = ofSize(rows / 10);
        Series large = ofSize(rows);
        for (int round = 0; round < bench.runs; round++) {
          deliveries.parquetToPostgres(rows / 10, "-Xmx1g").measure(bench, OUTFALL, small);
          deliveries.parquetToPostgres(rows, "-Xmx1g").measure(bench, OUTFALL, large);
        }
        yield table(
            "Parquet to PostgreSQL in a 1 GB heap",
            List.of(small, large),
            growsAtMost(WHOLE, large.name(), small.name(), 11));
      }
    };
  }

  /** Runs a program once untimed, so that its files are in memory. A failure shows again later. */
  public static void warmUp(Bench bench, Contender contender)
      throws IOException, InterruptedException {
    Deliveries deliveries = new Deliveries(bench);
    Delivery tiny =
        QUICKSTART.contenders().contains(contender)
            ? deliveries.quickstart()
            : deliveries.parquetToPostgres(1000, "");
    tiny.measure(bench, contender, new Series(contender.label() + " warming up", ""));
  }

  private Table table(String title, List<Series> series, Target... targets) {
    return new Table(label(), title, series, List.of(targets));
  }

  private static Series ofSize(long rows) {
    return new Series("outfall, " + count(rows) + " rows", OUTFALL.guarantee(Job.VIEW));
  }

  private static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }
}
