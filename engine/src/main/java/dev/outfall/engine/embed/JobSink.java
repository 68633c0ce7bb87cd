package dev.outfall.engine.embed;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.sink.OutputMode;
import dev.outfall.engine.Engine;
import dev.outfall.engine.JobRun;
import dev.outfall.engine.fault.Failure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The sink of one start of a caller's streaming query. It holds its storage from the first batch
 * until the query ends.
 */
public final class JobSink {
  /** By checkpoint, so that a query which is started again at once does not meet its own lock. */
  private static final Map<String, JobSink> OPEN = new ConcurrentHashMap<>();

  private final SparkSession spark;
  private final String checkpoint;
  private final OutputMode outputMode;
  private final Engine engine;
  private final Shielding shielding;
  private @Nullable JobRun run;
  private volatile @Nullable StreamingQuery query;

  public JobSink(SparkSession spark, Map<String, String> options, OutputMode outputMode) {
    JobOptions job = new JobOptions(options);
    this.spark = spark;
    this.checkpoint = job.checkpoint();
    this.outputMode = outputMode;
    this.engine = job.engine(spark);
    this.shielding = new Shielding(engine.secrets());
    // Once the query has started, Spark quotes its options in any error, and would not hide a
    // misspelt password.
    shielding.call(
        () -> {
          engine.declarations().checkSinkOptions();
          return true;
        });
  }

  /**
   * Seals a batch unless it is a replay, and returns once it is delivered. Runs on the query's
   * thread.
   */
  public synchronized void add(long batch, Dataset<Row> rows) throws InterruptedException {
    List<Failure> failures =
        shielding.waiting(
            () -> {
              if (run == null) {
                run = open(rows.schema());
              }
              return run.add(batch, rows);
            });
    if (!failures.isEmpty()) {
      throw shielding.exception(failures);
    }
  }

  private JobRun open(StructType columns) throws IOException, InterruptedException {
    JobSink former = OPEN.get(checkpoint);
    if (former != null && !requireNonNull(former.query).isActive()) {
      former.close();
    }
    JobRun opened = JobRun.open(engine, columns, outputMode);
    StreamingQuery own =
        spark.streams().get(spark.sparkContext().getLocalProperty("sql.streaming.queryId"));
    query = own;
    OPEN.put(checkpoint, this);
    // Spark does not tell a sink that its query has ended.
    Thread watcher =
        new Thread(
            () -> {
              try {
                own.awaitTermination();
              } catch (StreamingQueryException e) {
                // The caller gets that from the query.
              } finally {
                close();
              }
            },
            "outfall-job");
    watcher.setDaemon(true);
    watcher.start();
    return opened;
  }

  private synchronized void close() {
    OPEN.remove(checkpoint, this);
    if (run != null) {
      Failure.outside(run::close);
      run = null;
    }
  }
}
