package dev.outfall.connector.jdbc;

import dev.outfall.api.RefusedException;

/** What both databases say when they will not be emptied. */
final class Refusals {
  private Refusals() {}

  static RefusedException cannotEmpty(String sqlName, String reason) {
    return new RefusedException(
        "cannot empty table " + sqlName + ": " + reason,
        "nothing has changed: remove what holds its rows; or use type = 'upsert', which deletes"
            + " only the rows that have left");
  }
}
