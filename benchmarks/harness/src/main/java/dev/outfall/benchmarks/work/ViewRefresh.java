package dev.outfall.benchmarks.work;

import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.contender.Job;
import dev.outfall.benchmarks.contender.Running;
import dev.outfall.benchmarks.contender.Task;
import dev.outfall.benchmarks.data.DataFolder;
import dev.outfall.benchmarks.data.DataSet;
import dev.outfall.benchmarks.data.Order;
import dev.outfall.benchmarks.destination.DeltaTable;
import dev.outfall.benchmarks.destination.Destination;
import dev.outfall.benchmarks.report.Series;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Times how long 1,000 new rows take to reach a GROUP BY view over a table of some size. */
final class ViewRefresh {
  static final String WARM = "Running, s";
  private static final int NEW_ROWS = 1000;
  private static final int GROUPS = 1000;
  private static final int WARM_UPS = 5;
  private static final int REFRESHES_PER_RUN = 3;

  private final Bench bench;
  private final Series series;
  private final Path input;
  private final Task task;
  private long rows;

  private ViewRefresh(Bench bench, Series series, Path folder) throws IOException {
    this.bench = bench;
    this.series = series;
    this.input = Files.createDirectory(folder.resolve("incoming"));
    this.task = new Task(Job.VIEW, folder, Map.of("input", input.toString()));
  }

  static void measure(Bench bench, long rows, Series series)
      throws IOException, InterruptedException {
    bench.attempt(series, folder -> new ViewRefresh(bench, series, folder).measure(rows));
  }

  private void measure(long firstRows) throws Exception {
    arrive(stage(firstRows, 10));
    bench.time(Contender.OUTFALL, task, series);
    // The first load is no part of a refresh.
    series.peakBytes().clear();
    refreshWhileRunning();
    check();
    for (int run = 0; run < bench.runs; run++) {
      arrive(stage(NEW_ROWS, 1));
      Bench.note(Job.VIEW, series, Delivery.WHOLE, bench.time(Contender.OUTFALL, task, series));
    }
    check();
  }

  private void refreshWhileRunning() throws Exception {
    try (Running running = bench.launcher.startOutfallContinuously(task)) {
      for (int refresh = -WARM_UPS; refresh < REFRESHES_PER_RUN * bench.runs; refresh++) {
        List<Path> files = stage(NEW_ROWS, 1);
        long before = commits(running);
        long start = System.nanoTime();
        arrive(files);
        running.await("the view's commit", () -> commits(running) > before);
        if (refresh >= 0) {
          Bench.note(Job.VIEW, series, WARM, (System.nanoTime() - start) / 1e9);
        }
        // Lets the tidying after one commit end before the next rows come.
        Thread.sleep(300);
      }
      series.peakBytes().add(running.peakBytes());
    }
  }

  private static long commits(Running running) throws IOException {
    return running
        .output()
        .lines()
        .filter(
            line ->
                line.contains("\"event\":\"committed\"") && line.contains("\"name\":\"totals\""))
        .count();
  }

  private List<Path> stage(long count, int files) throws IOException {
    List<Path> staged = new ArrayList<>();
    for (Path file : DataFolder.list(bench.data.parquet(new DataSet(rows, count, files, 0)))) {
      staged.add(Files.copy(file, task.folder().resolve(file.getFileName())));
    }
    rows += count;
    return staged;
  }

  private void arrive(List<Path> staged) throws IOException {
    for (Path file : staged) {
      Files.move(file, input.resolve(file.getFileName()));
    }
  }

  /** Each sum is weighted by its group, so that a row in the wrong group shows. */
  private void check() throws IOException {
    BitSet groups = new BitSet();
    long counts = 0;
    long cents = 0;
    for (long id = 0; id < rows; id++) {
      Order order = Order.of(id, 0);
      int group = order.customerId() % GROUPS;
      groups.set(group);
      counts += group + 1;
      cents += (group + 1) * order.cents();
    }
    Destination.expect(
        List.of((long) groups.cardinality(), counts, cents),
        DeltaTable.numbers(
            view(),
            "SELECT count(*), sum((bucket + 1) * n), sum((bucket + 1) * CAST(total * 100 AS"
                + " BIGINT)) FROM t"));
  }

  private Path view() throws IOException {
    try (Stream<Path> stored = Files.walk(task.folder().resolve(".outfall"))) {
      return stored
          .filter(
              path ->
                  path.toString().contains("totals")
                      && Files.isDirectory(path.resolve("_delta_log")))
          .findFirst()
          .orElseThrow(() -> new IOException("The storage holds no table for the view"));
    }
  }
}
