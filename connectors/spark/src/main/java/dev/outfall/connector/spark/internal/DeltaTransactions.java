package dev.outfall.connector.spark.internal;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.SetTransaction;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** The {@code txn} actions of one Delta table: a number for each application id. */
public final class DeltaTransactions {
  private final org.apache.spark.sql.classic.SparkSession spark;
  private final String path;

  DeltaTransactions(org.apache.spark.sql.classic.SparkSession spark, String path) {
    this.spark = spark;
    this.path = path;
  }

  boolean exists() {
    return spark.withActive(() -> log().tableExists());
  }

  /** Returns where the table is, spelled in one way whatever name or link led to it. */
  public URI place() throws IOException {
    URI folder = spark.withActive(() -> log().dataPath().toUri());
    return folder.getScheme().equals("file") ? Paths.get(folder).toRealPath().toUri() : folder;
  }

  /** Tells whether the table forgets its transactions after some time. */
  public boolean expire() {
    return spark.withActive(
        () -> begin().metadata().configuration().contains("delta.setTransactionRetentionDuration"));
  }

  /** Reads some numbers from one version of the table; -1 stands for none. */
  public List<Long> read(List<String> applications) {
    return spark.withActive(() -> applications.stream().map(begin()::txnVersion).toList());
  }

  public void write(Map<String, Long> numbers) {
    long unused =
        spark.<Long>withActive(
            () -> {
              List<Action> actions =
                  numbers.entrySet().stream()
                      .<Action>map(
                          number ->
                              new SetTransaction(
                                  number.getKey(),
                                  number.getValue(),
                                  Option.apply(System.currentTimeMillis())))
                      .toList();
              return begin()
                  .commit(
                      CollectionConverters.asScala(actions).toSeq(),
                      DeltaOperations.ManualUpdate$.MODULE$);
            });
  }

  private OptimisticTransaction begin() {
    return log().startTransaction(Option.empty(), Option.empty());
  }

  private DeltaLog log() {
    return DeltaLog.forTable(spark, new Path(path));
  }
}
