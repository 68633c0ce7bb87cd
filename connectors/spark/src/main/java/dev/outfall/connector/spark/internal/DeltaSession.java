package dev.outfall.connector.spark.internal;

import dev.outfall.api.Identifiers;
import io.delta.sql.DeltaSparkSessionExtension;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import scala.jdk.javaapi.CollectionConverters;

/** A session that can run Delta's statements, for one thread. */
public final class DeltaSession {
  private static final String APPLICATION = "spark.databricks.delta.write.txnAppId";
  private static final String VERSION = "spark.databricks.delta.write.txnVersion";
  private static final String CATALOG = "spark.sql.catalog.spark_catalog";

  private final org.apache.spark.sql.classic.SparkSession spark;

  /** Takes the pipeline's settings, and adds Delta's extension unless it has that. */
  public DeltaSession(SparkSession pipeline) {
    if (pipeline
        .conf()
        .get("spark.sql.extensions", "")
        .contains(DeltaSparkSessionExtension.class.getName())) {
      spark = ((org.apache.spark.sql.classic.SparkSession) pipeline).cloneSession();
    } else {
      spark =
          (org.apache.spark.sql.classic.SparkSession)
              SparkSession.builder().withExtensions(new DeltaSparkSessionExtension()).create();
      CollectionConverters.asJava(pipeline.conf().getAll())
          .forEach(spark.sessionState().conf()::setConfString);
    }
    Map.of(
            CATALOG,
            "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.databricks.delta.snapshotPartitions",
            String.valueOf(spark.sparkContext().defaultParallelism()))
        .forEach(
            (name, value) -> {
              if (!spark.sessionState().conf().contains(name)) {
                spark.conf().set(name, value);
              }
            });
  }

  /** Makes some rows the only temporary view. */
  public void show(Dataset<Row> rows, String view) {
    spark.sessionState().catalog().clearTempTables();
    org.apache.spark.sql.classic.Dataset.ofRows(spark, rows.queryExecution().analyzed())
        .createOrReplaceTempView(view);
  }

  public void run(String sql) {
    spark.sql(sql);
  }

  /**
   * Runs a statement whose commit also holds a transaction. Delta skips it if the table has that
   * version or a later one.
   */
  public void run(String sql, String application, long version) {
    spark.conf().set(APPLICATION, application);
    spark.conf().set(VERSION, version);
    try {
      run(sql);
    } finally {
      spark.conf().unset(APPLICATION);
      spark.conf().unset(VERSION);
    }
  }

  /** Tells whether a name is one of a table that exists, in any format. */
  public boolean exists(List<String> name) {
    return isPath(name) ? delta(name).isPresent() : spark.catalog().tableExists(quoted(name));
  }

  /** Finds a table, unless it is missing or has another format. */
  public Optional<DeltaTransactions> delta(List<String> name) {
    if (isPath(name)) {
      return Optional.of(open(name.get(1))).filter(DeltaTransactions::exists);
    }
    try {
      Row detail = spark.sql("DESCRIBE DETAIL " + quoted(name)).first();
      return "delta".equals(detail.getAs("format"))
          ? Optional.of(open(detail.getAs("location")))
          : Optional.empty();
    } catch (Exception e) {
      if (e instanceof AnalysisException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private DeltaTransactions open(String path) {
    // Delta's cache cannot tell a table from one made anew in the same folder.
    DeltaLog.invalidateCache(spark, new Path(path));
    return new DeltaTransactions(spark, path);
  }

  static boolean isPath(List<String> name) {
    return name.size() == 2 && name.get(0).equalsIgnoreCase("delta") && name.get(1).contains("/");
  }

  private static String quoted(List<String> name) {
    return name.stream().map(Identifiers::quote).collect(Collectors.joining("."));
  }
}
