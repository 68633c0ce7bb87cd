package dev.outfall.benchmarks.contender;

/** What a contender is asked to do. The peers' programs know these by name. */
public enum Job {
  PARQUET_POSTGRES,
  PARQUET_KAFKA,
  KAFKA_POSTGRES,
  UPSERTS,
  PARQUET_DELTA,
  SMALL_BATCHES,
  LATENCY,
  QUICKSTART,
  VIEW
}
