package dev.outfall.engine.flow;

import dev.outfall.engine.outbox.Manifest;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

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

  /**
   * Returns where an input stands after the batch that these reports are of.
   *
   * @param deadLetters takes the names of the batch's drafts
   */
  Manifest.Input after(
      Manifest.Input before,
      @Nullable String position,
      Consumer<String> warnings,
      Consumer<String> deadLetters) {
    long read = before.read();
    long rejected = before.rejected();
    for (Report report : distinct()) {
      read += report.read();
      rejected += report.rejected();
      report.warnings().forEach(warnings);
      if (report.rejected() > 0) {
        deadLetters.accept(report.deadLetters());
      }
    }
    return new Manifest.Input(
        before.source(), before.position(), position, List.of(), read, rejected);
  }

  /** Returns one report for each part, however often Spark computed it. */
  private Collection<Report> distinct() {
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
