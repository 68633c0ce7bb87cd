package dev.outfall.benchmarks.work;

import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.contender.Job;
import dev.outfall.benchmarks.contender.Launcher;
import dev.outfall.benchmarks.contender.Running;
import dev.outfall.benchmarks.contender.Task;
import dev.outfall.benchmarks.data.DataFolder;
import dev.outfall.benchmarks.destination.Servers;
import dev.outfall.benchmarks.report.Markdown;
import dev.outfall.benchmarks.report.Series;
import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What all works share: the user's choices, the data, the servers, and a folder for each run. */
public final class Bench {
  final List<Contender> contenders;
  final int runs;
  final double scale;
  final DataFolder data;
  final Servers servers;
  final Launcher launcher;
  private final Path scratch;
  private int folders;

  interface Attempt {
    void run(Path folder) throws Exception;
  }

  public Bench(
      List<Contender> contenders,
      int runs,
      double scale,
      DataFolder data,
      Launcher launcher,
      Path scratch) {
    this.contenders = contenders;
    this.runs = runs;
    this.scale = scale;
    this.data = data;
    this.servers = new Servers(scale);
    this.launcher = launcher;
    this.scratch = scratch;
  }

  /** Returns a multiple of 10, so that ten files are equal. */
  long scaled(long rows) {
    return Math.max(1, Math.round((double) rows * scale / 10)) * 10;
  }

  /** Returns an empty series for each of these that the user has chosen. */
  Map<Contender, Series> entrants(Job job, List<Contender> able) {
    Map<Contender, Series> entrants = new LinkedHashMap<>();
    able.stream()
        .filter(contenders::contains)
        .forEach(
            contender ->
                entrants.put(contender, new Series(contender.label(), contender.guarantee(job))));
    return entrants;
  }

  /** Gives an attempt a folder, and notes its failure. A contender that has failed gets no more. */
  void attempt(Series series, Attempt attempt) throws IOException, InterruptedException {
    if (!series.failures().isEmpty()) {
      return;
    }
    // Outfall names its receipts after the folder, so no two runs may share a name.
    Path folder = Files.createDirectory(scratch.resolve("run" + ++folders));
    try {
      attempt.run(folder);
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception | AssertionError e) {
      String message = String.valueOf(e.getMessage());
      System.err.println(series.name() + " FAILED: " + e);
      series.failures().add(message.lines().findFirst().orElse(e.toString()));
    } finally {
      Programs.run(List.of("rm", "-rf", folder.toString()));
    }
  }

  /** Returns the seconds of a whole process, and notes its memory. */
  double time(Contender contender, Task task, Series series)
      throws IOException, InterruptedException {
    servers.settle();
    try (Running running = launcher.start(contender, task)) {
      double seconds = running.awaitExit();
      series.peakBytes().add(running.peakBytes());
      return seconds;
    }
  }

  static void note(Job job, Series series, String measure, double value) {
    series.add(measure, value);
    System.err.printf(
        "%tT %s, %s: %s = %s%n",
        System.currentTimeMillis(),
        job.name().toLowerCase(Locale.ROOT),
        series.name(),
        measure,
        Markdown.number(value));
  }
}
