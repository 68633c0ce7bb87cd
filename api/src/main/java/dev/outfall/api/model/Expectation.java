package dev.outfall.api.model;

/**
 * A condition that each row of a table, view or sink should meet.
 *
 * @param condition in Spark SQL; a row meets it only if it is true
 */
public record Expectation(Text name, Text condition, Action action) {
  /** What becomes of a row that does not meet it, besides being counted. */
  public enum Action {
    KEEP,
    DROP,
    FAIL
  }
}
