package dev.outfall.connector.delta;

import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps one table's files few and its log short. */
final class Maintenance {
  private final TableHistory history;
  private final Vacuum vacuum;
  private TableHistory.@Nullable Head compact;

  /**
   * Touches nothing yet.
   *
   * @param longestWrite how long another writer's file may wait for its commit
   */
  Maintenance(TableHistory history, Duration longestWrite) {
    this.history = history;
    this.vacuum = new Vacuum(history, longestWrite);
  }

  /** Compacts and vacuums where that is due, and keeps the versions from the needed one on. */
  synchronized void run(long needed, Duration retention) throws IOException {
    TableHistory.Head head = history.latest().orElse(null);
    if (head == null) {
      return;
    }
    if (!head.equals(compact) && !Compaction.run(history, head)) {
      compact = head;
    }
    vacuum.run(history.reaching(head.version()), needed, retention);
  }
}
