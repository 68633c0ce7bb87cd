package dev.outfall.engine.flow;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.CollectionAccumulator;

/** Brings the counts of the tasks that read a source back to the driver. */
public final class Reports implements Serializable {
  /**
   * What one task read.
   *
   * @param deadLetters the name of its draft, which exists only if it rejected something
   */
  record Report(int part, long read, long rejected, String deadLetters, List<String> warnings)
      implements Serializable {}

  private final CollectionAccumulator<Report> reports;

  Reports(SparkSession spark) {
    reports = spark.sparkContext().collectionAccumulator();
  }

  void add(Report report) {
    reports.add(report);
  }

  /** Returns one report for each part, however often Spark computed it. */
  Collection<Report> distinct() {
    Map<Integer, Report> byPart = new TreeMap<>();
    reports
        .value()
        .forEach(
            report ->
                byPart.merge(
                    report.part(),
                    report,
                    (first, second) -> second.read() >= first.read() ? second : first));
    return byPart.values();
  }
}
