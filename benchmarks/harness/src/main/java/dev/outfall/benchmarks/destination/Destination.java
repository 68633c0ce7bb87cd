package dev.outfall.benchmarks.destination;

import java.util.Map;

/** A place that is made for one run, and removed after it. */
public interface Destination extends AutoCloseable {
  /** Returns what tells a contender where it is. */
  Map<String, String> settings();

  /**
   * Reads it with a client that no contender uses, and throws unless it holds the expected rows.
   */
  void check() throws Exception;

  @Override
  default void close() throws Exception {}

  static void expect(Object expected, Object found) {
    if (!expected.equals(found)) {
      throw new IllegalStateException("expected " + expected + ", but found " + found);
    }
  }
}
