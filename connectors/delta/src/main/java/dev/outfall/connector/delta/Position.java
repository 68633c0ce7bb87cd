package dev.outfall.connector.delta;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How far a feed has read a table.
 *
 * @param table the table's id; empty if there was no table yet
 * @param inSnapshot whether the files are those that the version holds; otherwise the version has
 *     been read, and they are those of the next commit
 * @param files how many have been read
 */
record Position(String table, long version, boolean inSnapshot, int files) {
  private static final Pattern TEXT = Pattern.compile("(.*)@(-1|\\d+)([#+])(\\d+)");

  static Position after(String table, long version) {
    return new Position(table, version, false, 0);
  }

  static Position parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Cannot read a position in a Delta table: " + text);
    }
    return new Position(
        parts.group(1),
        Long.parseLong(parts.group(2)),
        parts.group(3).equals("#"),
        Integer.parseInt(parts.group(4)));
  }

  /** Returns the last version that it has read from. */
  long reach() {
    return inSnapshot || files == 0 ? version : version + 1;
  }

  @Override
  public String toString() {
    return table + "@" + version + (inSnapshot ? "#" : "+") + files;
  }
}
