package dev.outfall.benchmarks.report;

import java.util.List;
import java.util.OptionalDouble;

/** The outcome of one work. */
public record Table(String work, String title, List<Series> series, List<Target> targets) {
  public boolean hasFailures() {
    return series.stream().anyMatch(one -> !one.failures().isEmpty());
  }

  OptionalDouble ratio(String measure, String dividend, String divisor) {
    OptionalDouble above = median(dividend, measure);
    OptionalDouble below = median(divisor, measure);
    // At a tiny scale, taking start-up away can leave nothing.
    return above.orElse(0) > 0 && below.orElse(0) > 0
        ? OptionalDouble.of(above.getAsDouble() / below.getAsDouble())
        : OptionalDouble.empty();
  }

  private OptionalDouble median(String name, String measure) {
    return series.stream()
        .filter(one -> one.name().equals(name))
        .findFirst()
        .map(one -> one.median(measure))
        .orElse(OptionalDouble.empty());
  }
}
