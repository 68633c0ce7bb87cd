package dev.outfall.benchmarks.report;

/** A bound on the median of one series divided by that of another. */
public record Target(
    String measure, String dividend, String divisor, boolean atLeast, double bound) {
  public static final String BASELINE = "spark-tuned";

  public static Target timesFaster(String measure, double bound) {
    return new Target(measure, BASELINE, "outfall", true, bound);
  }

  public static Target growsAtMost(String measure, String large, String small, double bound) {
    return new Target(measure, large, small, false, bound);
  }

  boolean isMetBy(double ratio) {
    return atLeast ? ratio >= bound : ratio <= bound;
  }
}
