package dev.outfall.connector.delta;

import java.io.Serializable;
import java.util.List;

/**
 * What a batch does to the rows that a table already holds.
 *
 * @param key the columns by which rows are found
 */
record Writing(Way way, List<String> key) implements Serializable {
  enum Way {
    APPEND,
    OVERWRITE,
    /** Each row and each delete removes every stored row with its key. */
    UPSERT,
    /** Each delete removes one stored row that is identical to it. */
    MULTISET,
    /** Each delete removes one stored row that {@code verify} takes for equal, if there is one. */
    RETRACT
  }

  static final Writing APPEND = new Writing(Way.APPEND, List.of());
}
