package dev.outfall.benchmarks.data;

import java.util.BitSet;

/**
 * What a destination holds, in any order: its rows, its distinct keys, and a sum over all columns.
 */
public record Tally(long rows, long keys, long checksum) {
  private static final long PRIME = Integer.MAX_VALUE;

  /** A random double times this is a whole number that keeps all its bits. */
  private static final long SCORE_UNITS = 1L << 53;

  private static final String STEMS = String.join(",", Order.STEMS);
  private static final String COUNTRIES = String.join(",", Order.COUNTRIES);

  /** Returns PostgreSQL's query for the rows and the checksum of the table {@code orders}. */
  public static String query() {
    // OFFSET keeps PostgreSQL from working out x twice.
    return """
    SELECT count(*) AS n, CAST(coalesce(sum(x * x %% %1$d), 0) AS BIGINT) AS checksum FROM (SELECT (
      id * 1000003 + CAST(customer_id AS BIGINT) * 10007 + CAST(amount * 100 AS BIGINT) * 101
      + CAST(score * %2$d AS BIGINT) + CAST(substr(name, 5) AS BIGINT) * 1009
      + strpos('%3$s', left(name, 4)) * 100003 + strpos('%4$s', country) * 50021
      + octet_length(name) * 7919 + octet_length(country) * 6007
      + CASE active WHEN true THEN 4001 WHEN false THEN 0 END
      + CAST(date_part('epoch', created_at) * 1000 AS BIGINT) * 13
    ) %% %1$d AS x FROM orders OFFSET 0) AS mixed
    """
        .formatted(PRIME, SCORE_UNITS, STEMS, COUNTRIES);
  }

  /** The square ties a row's values together, so that values which change rows change the sum. */
  private static long checksum(Order order) {
    String name = order.name();
    long x =
        (order.id() * 1000003
                + order.customerId() * 10007L
                + order.cents() * 101
                + (long) (order.score() * (double) SCORE_UNITS)
                + Long.parseLong(name, 4, name.length(), 10) * 1009
                + (STEMS.indexOf(name.substring(0, 4)) + 1) * 100003L
                + (COUNTRIES.indexOf(order.country()) + 1) * 50021L
                + name.length() * 7919L
                + order.country().length() * 6007L
                + (order.active() ? 4001 : 0)
                + order.createdMillis() * 13)
            % PRIME;
    return x * x % PRIME;
  }

  /** Tallies rows one by one. */
  public static final class Counter {
    private final BitSet keys = new BitSet();
    private long rows;
    private long checksum;

    public void add(Order order) {
      rows++;
      keys.set(Math.toIntExact(order.id()));
      checksum += checksum(order);
    }

    public Tally tally() {
      return new Tally(rows, keys.cardinality(), checksum);
    }
  }
}
