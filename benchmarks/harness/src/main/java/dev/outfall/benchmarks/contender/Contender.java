package dev.outfall.benchmarks.contender;

import java.util.Locale;

/** A program with one choice of settings. */
public enum Contender {
  OUTFALL,
  OUTFALL_REAL_TIME,
  SPARK_DEFAULT,
  SPARK_TUNED,
  SPARK_ASYNC,
  SPARK_REAL_TIME,
  FLINK_AT_LEAST_ONCE,
  FLINK_EXACTLY_ONCE,
  LIMIT;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public String program() {
    return label().replaceFirst("-.*", "");
  }

  public String guarantee(Job job) {
    return switch (this) {
      case OUTFALL, FLINK_EXACTLY_ONCE -> "exactly-once";
      case LIMIT -> "none";
      default ->
          switch (job) {
            case PARQUET_DELTA, SMALL_BATCHES -> "exactly-once";
            case UPSERTS -> "at-least-once, idempotent";
            default -> "at-least-once";
          };
    };
  }
}
