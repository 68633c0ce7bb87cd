package dev.outfall.engine.spark;

import dev.outfall.engine.fault.Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/** Starts Spark's driver inside this process, and its tasks too unless there is a cluster. */
public final class EmbeddedSpark {
  /** A setting of ours: how many real-time flows there are, each of which holds a task slot. */
  public static final String LIVE_FLOWS = "spark.outfall.liveFlows";

  /**
   * A setting of ours: after how many batches a continuous flow opens its state anew. RocksDB notes
   * each batch in a file that Spark saves whole with every batch, and shortens that file only when
   * it is opened.
   */
  public static final String REOPEN_STATE_AFTER = "spark.sql.outfall.reopenStateAfter";

  public static final String MASTER = "spark.master";

  /** Spark's own list of jars for executors, to which ours are added. */
  private static final String JARS = "spark.jars";

  private static final String TIME_ZONE = "spark.sql.session.timeZone";
  private static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";
  private static final String LOCAL_FILES = "fs.file.impl";

  private EmbeddedSpark() {}

  /**
   * Starts the session, or returns the one that runs. The given settings win over those of {@code
   * spark-submit}, and those over ours.
   */
  public static SparkSession start(Map<String, String> settings) {
    Option<SparkSession> running = SparkSession.getDefaultSession();
    if (running.isDefined() && !running.get().sparkContext().isStopped()) {
      return running.get();
    }
    boolean isLocal = isLocal(settings);
    Map<String, String> all = new LinkedHashMap<>(defaults());
    if (isLocal) {
      all.putAll(localDefaults(Integer.parseInt(settings.getOrDefault(LIVE_FLOWS, "0"))));
    }
    all.keySet().removeIf(name -> System.getProperty(name) != null);
    all.putAll(settings);
    try {
      if (!isLocal) {
        Cluster.checkReachable(master(settings));
        all.put(
            JARS,
            Stream.concat(
                    Stream.of(settings.get(JARS), System.getProperty(JARS))
                        .filter(jars -> jars != null && !jars.isEmpty()),
                    System.getProperty("spark.submit.deployMode") == null
                        ? Cluster.ownJars().stream()
                        : Stream.empty())
                .collect(Collectors.joining(",")));
      }
      SparkSession.Builder builder = SparkSession.builder();
      all.forEach(builder::config);
      SparkSession spark = builder.getOrCreate();
      if (!isLocal) {
        Cluster.awaitExecutors(spark);
        if (!spark.sparkContext().getConf().contains(SHUFFLE_PARTITIONS)) {
          spark.conf().set(SHUFFLE_PARTITIONS, spark.sparkContext().defaultParallelism());
        }
      }
      return spark;
    } catch (IOException | InterruptedException e) {
      throw Failure.unchecked(e);
    }
  }

  /** Tells whether Spark, started with these settings, would run its tasks in this process. */
  public static boolean isLocal(Map<String, String> settings) {
    return master(settings).matches("local(\\[.*)?");
  }

  private static String master(Map<String, String> settings) {
    return settings.getOrDefault(MASTER, System.getProperty(MASTER, "local"));
  }

  private static Map<String, String> localDefaults(int liveFlows) {
    int cores = Runtime.getRuntime().availableProcessors();
    // Spare slots let other sinks go on while one destination is slow to answer.
    return Map.of(
        MASTER,
        "local[" + (cores + 2 + liveFlows) + "]",
        "spark.default.parallelism",
        String.valueOf(cores),
        SHUFFLE_PARTITIONS,
        String.valueOf(cores),
        "spark.driver.host",
        "127.0.0.1",
        "spark.driver.bindAddress",
        "127.0.0.1");
  }

  private static Map<String, String> defaults() {
    Map<String, String> all = new LinkedHashMap<>();
    all.put("spark.app.name", "outfall");
    // Spark walks and serializes a query by recursion.
    all.put("spark.executor.defaultJavaOptions", "-Xss4m");
    all.put("spark.sql.datetime.java8API.enabled", "true");
    // Otherwise a task that runs out of memory ends the process, with no word of why.
    all.put("spark.executor.killOnFatalError.depth", "0");
    // With Spark's 100, a pipeline of several flows compiles the same code again in each batch.
    all.put("spark.sql.codegen.cache.maxEntries", "1000");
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
    all.put("spark.hadoop." + LOCAL_FILES, SyncedFileSystem.class.getName());
    // Hadoop cannot even name the .crc file of an input that has a colon in its name.
    all.put("spark.hadoop.fs.file.checksum.verify", "false");
    return all;
  }

  /** Returns how many tasks can run at once. */
  public static int taskSlots(SparkSession spark) {
    SparkContext context = spark.sparkContext();
    return context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
  }

  /**
   * Returns how many task slots all deliveries together may hold. In this process that is one more
   * than there are cores, since a delivery often waits for its destination.
   */
  public static int deliverySlots(SparkSession spark) {
    SparkContext context = spark.sparkContext();
    int cores = context.defaultParallelism();
    return context.isLocal() && taskSlots(spark) > cores + 1 ? cores + 1 : cores;
  }

  /** Returns a copy of a session for one pipeline, so that its views and settings stay in it. */
  public static SparkSession forPipeline(SparkSession shared) {
    org.apache.spark.sql.classic.SparkSession session =
        ((org.apache.spark.sql.classic.SparkSession) shared).cloneSession();
    // One of the caller's views would otherwise be read in place of the pipeline's source or table
    // of that name.
    session.sessionState().catalog().clearTempTables();
    if (!session.sessionState().conf().contains(TIME_ZONE)) {
      session.conf().set(TIME_ZONE, "UTC");
    }
    String synced = SyncedFileSystem.class.getName();
    if (!synced.equals(shared.sparkContext().hadoopConfiguration().get(LOCAL_FILES))) {
      // Hadoop's cache has the caller's file system, which syncs nothing.
      session.conf().set(LOCAL_FILES, synced);
      session.conf().set(LOCAL_FILES + ".disable.cache", true);
      session.conf().set("fs.file.checksum.verify", false);
    }
    Map.of(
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
