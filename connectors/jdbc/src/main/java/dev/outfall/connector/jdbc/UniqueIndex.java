package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.toSet;

import dev.outfall.api.RefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A unique index over plain columns and all of a table's rows.
 *
 * @param flaw why an upsert cannot go by it, to finish the sentence "the index ..."
 */
record UniqueIndex(String name, Set<String> columns, Optional<String> flaw) {
  /**
   * Checks that the key has an index. The database goes by any that has the key's columns, so each
   * of those must be sound.
   *
   * @param creation the statement that makes a sound one
   */
  static <T> void requireFor(
      List<Match<T>> key, List<UniqueIndex> indexes, String sqlName, String creation) {
    Set<String> names = key.stream().map(match -> match.column().name()).collect(toSet());
    List<UniqueIndex> onKey =
        indexes.stream().filter(index -> index.columns.equals(names)).toList();
    if (onKey.isEmpty()) {
      throw new RefusedException(
          "table "
              + sqlName
              + " has no unique index on exactly the sink's key ("
              + TableLayout.sqlNames(key)
              + ")",
          "run: " + creation);
    }
    for (UniqueIndex index : onKey) {
      if (index.flaw.isPresent()) {
        throw new RefusedException(
            "the index " + index.name + " of table " + sqlName + " " + index.flaw.get(),
            "remove it, and run: " + creation);
      }
    }
  }

  static String merges(String column, String means) {
    return "compares column '" + column + "' by " + means + ", which would merge keys that differ";
  }
}
