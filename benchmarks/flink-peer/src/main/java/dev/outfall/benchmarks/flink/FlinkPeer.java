package dev.outfall.benchmarks.flink;

import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * Runs the job that the system properties describe. Its arguments are settings of Kafka's producer.
 * It uses the DataStream API, which alone has an exactly-once JDBC sink, and loads no SQL planner.
 */
public final class FlinkPeer {
  private FlinkPeer() {}

  public static void main(String[] producerSettings) throws Exception {
    String job = System.getProperty("job");
    boolean exactlyOnce = System.getProperty("contender").equals("FLINK_EXACTLY_ONCE");
    boolean endless = job.equals("LATENCY");
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(
            Runtime.getRuntime().availableProcessors(), configuration(exactlyOnce, endless));
    DataStream<RowData> rows =
        endless || job.equals("KAFKA_POSTGRES")
            ? Orders.fromTopic(flink, endless)
            : Orders.fromParquet(flink);
    Sink<RowData> sink =
        switch (job) {
          case "PARQUET_POSTGRES", "KAFKA_POSTGRES", "UPSERTS" -> PostgresSink.of(exactlyOnce);
          case "PARQUET_KAFKA", "LATENCY" -> TopicSink.of(exactlyOnce, producerSettings);
          default -> throw new IllegalArgumentException(job);
        };
    rows.sinkTo(sink);
    flink.execute(job);
    // The mini-cluster's threads would keep the process for a while after the job.
    System.exit(0);
  }

  private static Configuration configuration(boolean exactlyOnce, boolean endless) {
    Configuration settings = new Configuration();
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("restart-strategy.type", "none");
    settings.setString("execution.checkpointing.dir", Path.of("checkpoint").toUri().toString());
    settings.setString(
        "execution.checkpointing.mode", exactlyOnce ? "EXACTLY_ONCE" : "AT_LEAST_ONCE");
    // A transaction commits with a checkpoint, so their interval is its latency.
    settings.setString(
        "execution.checkpointing.interval", exactlyOnce && endless ? "50 ms" : "10 s");
    for (String address :
        List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
      settings.setString(address, "127.0.0.1");
    }
    return settings;
  }
}
