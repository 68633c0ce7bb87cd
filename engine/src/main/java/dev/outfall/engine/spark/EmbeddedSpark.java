package dev.outfall.engine.spark;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/** Starts Spark inside this process, set up for small machines and durable local checkpoints. */
public final class EmbeddedSpark {
  /** A setting of ours: how many real-time flows there are, each of which holds a task slot. */
  public static final String LIVE_FLOWS = "spark.outfall.liveFlows";

  /**
   * A setting of ours: after how many batches a continuous flow opens its state anew. RocksDB notes
   * each batch in a file that Spark saves whole with every batch, and shortens that file only when
   * it is opened.
   */
  public static final String REOPEN_STATE_AFTER = "spark.sql.outfall.reopenStateAfter";

  private EmbeddedSpark() {}

  /** Starts the session, or returns the one that runs. The given settings win over ours. */
  public static SparkSession start(Map<String, String> settings) {
    String cores = String.valueOf(Runtime.getRuntime().availableProcessors());
    Map<String, String> all = new LinkedHashMap<>();
    all.put("spark.app.name", "outfall");
    // Spare slots let other sinks go on while one destination is slow to answer.
    int spare = 2 + Integer.parseInt(settings.getOrDefault(LIVE_FLOWS, "0"));
    all.put("spark.master", "local[" + (Integer.parseInt(cores) + spare) + "]");
    all.put("spark.default.parallelism", cores);
    all.put("spark.sql.shuffle.partitions", cores);
    all.put("spark.driver.host", "127.0.0.1");
    all.put("spark.driver.bindAddress", "127.0.0.1");
    all.put("spark.sql.datetime.java8API.enabled", "true");
    // Otherwise a task that runs out of memory ends the process, with no word of why.
    all.put("spark.executor.killOnFatalError.depth", "0");
    all.put("spark.ui.enabled", "false");
    all.put("spark.ui.showConsoleProgress", "false");
    for (String history :
        List.of(
            "spark.ui.retainedJobs",
            "spark.ui.retainedStages",
            "spark.sql.ui.retainedExecutions")) {
      all.put(history, "20");
    }
    // Otherwise Spark makes both folders in the working directory.
    all.put(
        "spark.sql.warehouse.dir",
        Path.of(System.getProperty("java.io.tmpdir"), "outfall-warehouse").toString());
    all.put("spark.sql.artifact.isolation.enabled", "false");
    all.put("spark.hadoop.fs.file.impl", SyncedFileSystem.class.getName());
    // Hadoop cannot even name the .crc file of an input that has a colon in its name.
    all.put("spark.hadoop.fs.file.checksum.verify", "false");
    all.putAll(settings);
    SparkSession.Builder builder = SparkSession.builder();
    all.forEach(builder::config);
    return builder.getOrCreate();
  }

  /** Returns how many tasks can run at once. */
  public static int taskSlots(SparkSession spark) {
    SparkContext context = spark.sparkContext();
    return context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
  }

  /** Returns a session of its own for one pipeline, so that its views and settings stay in it. */
  public static SparkSession forPipeline(SparkSession shared) {
    SparkSession session = ((org.apache.spark.sql.classic.SparkSession) shared).newSession();
    Map.of(
            "spark.sql.session.timeZone",
            "UTC",
            // Spark would put settings and the environment, secrets too, in place of ${...} in a
            // query.
            "spark.sql.variable.substitute",
            "false",
            "spark.sql.legacy.parameterSubstitution.constantsOnly",
            "true",
            "spark.sql.streaming.checkpointFileManagerClass",
            SyncedCheckpointFiles.class.getName(),
            "spark.sql.streaming.minBatchesToRetain",
            "10",
            // Old state is removed only at this interval, so runs that are shorter would keep it
            // all.
            "spark.sql.streaming.stateStore.maintenanceInterval",
            "500ms",
            REOPEN_STATE_AFTER,
            "1000",
            // Otherwise each partition of each operator has buffers of its own, outside the heap.
            "spark.sql.streaming.stateStore.rocksdb.boundedMemoryUsage",
            "true",
            "spark.sql.streaming.stateStore.providerClass",
            "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider")
        .forEach(session.conf()::set);
    return session;
  }
}
