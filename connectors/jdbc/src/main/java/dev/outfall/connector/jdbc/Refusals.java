package dev.outfall.connector.jdbc;

import dev.outfall.api.RefusedException;

/** What both databases say when they will not be emptied or overwritten. */
final class Refusals {
  private Refusals() {}

  static RefusedException cannotEmpty(String sqlName, String reason) {
    return new RefusedException(
        "cannot empty table " + sqlName + ": " + reason,
        "nothing has changed: remove what holds its rows; or use type = 'upsert', which deletes"
            + " only the rows that have left");
  }

  /** For a bad row that is found when it can no longer be set aside. */
  static RefusedException cannotOverwrite(String sqlName, String reason) {
    return new RefusedException(
        "table " + sqlName + " will not take the new rows, and keeps its old ones: " + reason,
        "an overwrite cannot set such a row aside, whatever on_error says: change the table to take"
            + " it, or use type = 'upsert'");
  }
}
