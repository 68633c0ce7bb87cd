package dev.outfall.benchmarks.work;

import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.contender.Job;
import dev.outfall.benchmarks.contender.Task;
import dev.outfall.benchmarks.destination.Destination;
import dev.outfall.benchmarks.report.Series;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A job that ends by itself, with its input and its destination. */
record Delivery(Job job, Input input, Output output) {
  static final String WHOLE = "Whole process, s";

  interface Input {
    Map<String, String> settings(Contender contender) throws IOException;
  }

  interface Output {
    Destination create(Contender contender, Path folder) throws Exception;
  }

  /** Returns the seconds of one run whose rows have passed the check. */
  double time(Bench bench, Contender contender, Path folder, Series series) throws Exception {
    try (Destination destination = output.create(contender, folder)) {
      double seconds =
          bench.time(
              contender,
              new Task(job, folder, input.settings(contender)).with(destination.settings()),
              series);
      destination.check();
      return seconds;
    }
  }

  void measure(Bench bench, Contender contender, Series series)
      throws IOException, InterruptedException {
    bench.attempt(
        series, folder -> Bench.note(job, series, WHOLE, time(bench, contender, folder, series)));
  }

  /** The contenders take turns, so that a slow spell of the machine falls on all of them. */
  List<Series> race(Bench bench, List<Contender> able) throws IOException, InterruptedException {
    Map<Contender, Series> entrants = bench.entrants(job, able);
    for (int round = 0; round < bench.runs; round++) {
      for (Map.Entry<Contender, Series> entrant : entrants.entrySet()) {
        measure(bench, entrant.getKey(), entrant.getValue());
      }
    }
    return List.copyOf(entrants.values());
  }
}
