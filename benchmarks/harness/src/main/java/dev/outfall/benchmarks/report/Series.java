package dev.outfall.benchmarks.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** One row of a table: all that was measured of one contender at one work. */
public record Series(
    String name,
    String guarantee,
    Map<String, List<Double>> samples,
    List<Long> peakBytes,
    List<String> failures) {
  public Series(String name, String guarantee) {
    this(name, guarantee, new LinkedHashMap<>(), new ArrayList<>(), new ArrayList<>());
  }

  public void add(String measure, double value) {
    samples.computeIfAbsent(measure, key -> new ArrayList<>()).add(value);
  }

  /** A contender that has failed once has no figures. */
  public OptionalDouble median(String measure) {
    List<Double> sorted = samples.getOrDefault(measure, List.of()).stream().sorted().toList();
    int size = sorted.size();
    return size == 0 || !failures.isEmpty()
        ? OptionalDouble.empty()
        : OptionalDouble.of((sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2);
  }
}
