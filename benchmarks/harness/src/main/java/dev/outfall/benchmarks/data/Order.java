package dev.outfall.benchmarks.data;

import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;

/** The row of every work. Its time is in whole milliseconds, which is what Spark's JSON keeps. */
public record Order(
    long id,
    int customerId,
    long cents,
    double score,
    String name,
    String country,
    boolean active,
    long createdMillis) {
  public static final String COLUMNS =
      "id BIGINT, customer_id INT, amount DECIMAL(12,2), score DOUBLE, name STRING, country STRING,"
          + " active BOOLEAN, created_at TIMESTAMP";

  /** A name is one of these and eight digits, so that SQL can make a number of it cheaply. */
  static final List<String> STEMS =
      List.of("anna", "bert", "cleo", "dirk", "emil", "finn", "gwen", "hugo");

  static final List<String> COUNTRIES =
      List.of("BR", "CA", "DE", "ES", "FR", "IN", "JP", "KE", "MX", "NO", "PL", "US");

  private static final long FIRST_MILLIS = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  /** Returns the same row for the same arguments. Another revision changes all but the id. */
  public static Order of(long id, int revision) {
    SplittableRandom random = new SplittableRandom(id * 16 + revision);
    return new Order(
        id,
        random.nextInt(1_000_000),
        random.nextLong(1, 10_000_000),
        random.nextDouble(),
        STEMS.get(random.nextInt(STEMS.size())) + random.nextInt(10_000_000, 100_000_000),
        COUNTRIES.get(random.nextInt(COUNTRIES.size())),
        random.nextBoolean(),
        FIRST_MILLIS + id * 1000 + random.nextInt(1000));
  }
}
