package dev.outfall.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.from_json;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;

import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;

/**
 * Runs the job that the system properties describe. Its arguments are settings of Kafka's producer.
 */
public final class SparkPeer {
  private final String job = System.getProperty("job");
  private final String contender = System.getProperty("contender");
  private final boolean tuned = !contender.equals("SPARK_DEFAULT");
  private final int batchSize = tuned ? 10_000 : 1000;
  private final SparkSession spark = session();
  private final StructType columns = StructType.fromDDL(System.getProperty("columns"));

  public static void main(String[] producerSettings)
      throws StreamingQueryException, TimeoutException {
    SparkPeer peer = new SparkPeer();
    peer.query(producerSettings)
        .option("checkpointLocation", "checkpoint")
        .trigger(peer.trigger())
        .start()
        .awaitTermination();
    peer.spark.stop();
  }

  private SparkSession session() {
    SparkSession.Builder builder =
        SparkSession.builder().master("local[*]").config("spark.sql.session.timeZone", "UTC");
    if (List.of("PARQUET_DELTA", "SMALL_BATCHES", "QUICKSTART").contains(job)) {
      builder
          .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
          .config(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    }
    if (tuned) {
      int cores = Runtime.getRuntime().availableProcessors();
      builder
          .config("spark.ui.enabled", false)
          .config("spark.log.level", "WARN")
          .config("spark.sql.shuffle.partitions", cores)
          .config("spark.databricks.delta.snapshotPartitions", cores)
          // One task for each core: with the default, a core would idle during the last task.
          .config("spark.sql.files.maxPartitionBytes", "1g")
          // Spark writes INT96 unless told otherwise, which is slower.
          .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
          // On a local disk the default manager starts several processes for each rename.
          .config(
              "spark.sql.streaming.checkpointFileManagerClass",
              "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager");
    }
    return builder.getOrCreate();
  }

  private Trigger trigger() {
    if (!job.equals("LATENCY")) {
      return Trigger.AvailableNow();
    }
    return contender.equals("SPARK_REAL_TIME") ? Trigger.RealTime() : Trigger.ProcessingTime(0);
  }

  private DataStreamWriter<Row> query(String[] producerSettings) {
    return switch (job) {
      case "PARQUET_POSTGRES" -> eachBatch(parquet(), this::insert);
      case "KAFKA_POSTGRES" -> eachBatch(topic(), this::insert);
      case "UPSERTS" ->
          eachBatch(
              parquet(),
              (batch, id) ->
                  batch.foreachPartition(
                      new Upserts(url(), System.getProperty("statement"), batchSize)));
      case "PARQUET_KAFKA" -> toTopic(parquet(), producerSettings);
      case "LATENCY" ->
          toTopic(topic(), producerSettings)
              .outputMode("update")
              .option("asyncProgressTrackingEnabled", contender.equals("SPARK_ASYNC"));
      case "PARQUET_DELTA", "SMALL_BATCHES" ->
          parquet().writeStream().format("delta").option("path", System.getProperty("table"));
      case "QUICKSTART" -> eachBatch(Quickstart.orders(spark), Quickstart::deliver);
      default -> throw new IllegalArgumentException(job);
    };
  }

  private Dataset<Row> parquet() {
    DataStreamReader reader = spark.readStream().schema(columns);
    return (job.equals("SMALL_BATCHES") ? reader.option("maxFilesPerTrigger", 1) : reader)
        .parquet(System.getProperty("input"));
  }

  private Dataset<Row> topic() {
    DataStreamReader reader =
        spark
            .readStream()
            .format("kafka")
            .option("kafka.bootstrap.servers", System.getProperty("brokers"))
            .option("subscribe", System.getProperty("input"))
            .option("startingOffsets", "earliest");
    if (tuned) {
      reader
          .option("kafka.max.poll.records", 10_000)
          .option("kafka.max.partition.fetch.bytes", 8 << 20)
          .option("kafka.receive.buffer.bytes", -1);
    }
    return reader
        .load()
        .select(from_json(col("value").cast("string"), columns).as("row"))
        .select("row.*");
  }

  private static DataStreamWriter<Row> eachBatch(
      Dataset<Row> rows, VoidFunction2<Dataset<Row>, Long> action) {
    return rows.writeStream().foreachBatch(action);
  }

  private void insert(Dataset<Row> batch, long id) {
    batch
        .write()
        .format("jdbc")
        .option("url", url())
        .option("dbtable", "orders")
        .option("batchsize", batchSize)
        .mode("append")
        .save();
  }

  private String url() {
    return System.getProperty("url") + (tuned ? "&reWriteBatchedInserts=true" : "");
  }

  private static DataStreamWriter<Row> toTopic(Dataset<Row> rows, String[] producerSettings) {
    DataStreamWriter<Row> writer =
        rows.select(to_json(struct(col("id"))).as("key"), to_json(struct(col("*"))).as("value"))
            .writeStream()
            .format("kafka")
            .option("kafka.bootstrap.servers", System.getProperty("brokers"))
            .option("topic", System.getProperty("topic"));
    for (String setting : producerSettings) {
      String[] parts = setting.split("=", 2);
      writer.option("kafka." + parts[0], parts[1]);
    }
    return writer;
  }
}
