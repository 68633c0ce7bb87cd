package dev.outfall.api.sink;

/**
 * The ability of a sink to empty its destination, which {@code --full-refresh --sinks clear} needs.
 */
public interface Clearable {
  /**
   * Removes every row, whoever wrote it, and keeps the destination itself with its indexes, grants
   * and receipts. Runs on the driver, after {@link Sink#fence} and without {@link Sink#prepare},
   * and again if it was interrupted. A missing destination is no error.
   */
  void clear() throws Exception;
}
