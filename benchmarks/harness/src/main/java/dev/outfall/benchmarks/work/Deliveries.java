package dev.outfall.benchmarks.work;

import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.contender.Job;
import dev.outfall.benchmarks.contender.Launcher;
import dev.outfall.benchmarks.data.DataSet;
import dev.outfall.benchmarks.destination.DeltaTable;
import dev.outfall.benchmarks.destination.KafkaTopic;
import dev.outfall.benchmarks.destination.PostgresTable;
import dev.outfall.benchmarks.destination.QuickstartOutputs;
import dev.outfall.benchmarks.report.Series;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;

/** The input and the destination of each job that ends by itself. */
record Deliveries(Bench bench) {
  private static final int FILES = 10;
  private static final int PARTITIONS = 4;

  Delivery parquetToPostgres(long rows, String outfallsJavaOption) {
    DataSet data = DataSet.of(rows, FILES);
    return new Delivery(
        Job.PARQUET_POSTGRES,
        contender ->
            Map.of(
                "input",
                (contender == Contender.LIMIT
                        ? bench.data.copyFiles(DataSet.of(rows, 2)).get(0).resolveSibling("")
                        : bench.data.parquet(data))
                    .toString(),
                Launcher.JAVA_OPTION,
                outfallsJavaOption),
        (contender, folder) -> new PostgresTable(bench.servers, data));
  }

  Delivery parquetToKafka(long rows) {
    DataSet data = DataSet.of(rows, FILES);
    return new Delivery(
        Job.PARQUET_KAFKA,
        contender ->
            contender == Contender.LIMIT
                ? Map.of(
                    "input",
                    bench.data.jsonLines(Math.min(rows, 100_000)).toString(),
                    "rows",
                    String.valueOf(rows))
                : parquet(data),
        (contender, folder) -> {
          KafkaTopic topic = new KafkaTopic(bench.servers, PARTITIONS, data);
          return contender == Contender.LIMIT ? topic.countingOnly() : topic;
        });
  }

  List<Series> raceKafkaToPostgres(long rows, List<Contender> able) throws Exception {
    DataSet data = DataSet.of(rows, 1);
    try (KafkaTopic input = new KafkaTopic(bench.servers, PARTITIONS, data)) {
      try (KafkaProducer<String, String> producer =
          input.producer(Map.of("batch.size", 1 << 18, "linger.ms", 20))) {
        data.all().forEach(order -> input.send(producer, order));
      }
      return new Delivery(
              Job.KAFKA_POSTGRES,
              contender -> input.asInput(),
              (contender, folder) -> new PostgresTable(bench.servers, data))
          .race(bench, able);
    }
  }

  /** Half of the keys exist. Each comes once, so that a peer needs no order to be right. */
  Delivery upserts(long rows) {
    DataSet changes = new DataSet(0, rows, FILES, 1);
    return new Delivery(
        Job.UPSERTS,
        contender -> parquet(changes),
        (contender, folder) ->
            new PostgresTable(bench.servers, changes)
                .holding(bench.data.copyFiles(DataSet.of(rows / 2, 1))));
  }

  Delivery parquetToDelta(long rows) {
    return toDelta(Job.PARQUET_DELTA, DataSet.of(rows, FILES), 1);
  }

  Delivery smallBatches(int batches) {
    return toDelta(Job.SMALL_BATCHES, DataSet.of(batches * 1000L, batches), batches);
  }

  Delivery quickstart() {
    return new Delivery(
        Job.QUICKSTART,
        contender -> Map.of(),
        (contender, folder) -> new QuickstartOutputs(folder));
  }

  private Delivery toDelta(Job job, DataSet data, int commits) {
    return new Delivery(
        job,
        contender -> parquet(data),
        (contender, folder) -> new DeltaTable(folder.resolve("table"), data, commits));
  }

  private Map<String, String> parquet(DataSet data) throws IOException {
    return Map.of("input", bench.data.parquet(data).toString());
  }
}
