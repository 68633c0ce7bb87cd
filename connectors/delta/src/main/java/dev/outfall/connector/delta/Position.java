package dev.outfall.connector.delta;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How far a feed has read a table.
 *
 * @param table the table's id; empty if there was no table yet
 * @param files how many have been read of those that the stage counts
 */
record Position(String table, long version, Stage stage, int files) {
  enum Stage {
    /** Counts the files that the version holds. */
    IN_SNAPSHOT("#"),
    /** The same, with none left, so that reading on needs only the later commits. */
    SNAPSHOT_END("="),
    /** The version has been read. Counts the files of the next commit. */
    IN_COMMITS("+");

    private final String sign;

    Stage(String sign) {
      this.sign = sign;
    }
  }

  private static final Pattern TEXT = Pattern.compile("(.*)@(-1|\\d+)([#=+])(\\d+)");

  static Position after(String table, long version) {
    return new Position(table, version, Stage.IN_COMMITS, 0);
  }

  static Position startOfSnapshot(String table, long version) {
    return new Position(table, version, Stage.IN_SNAPSHOT, 0);
  }

  boolean inSnapshot() {
    return stage != Stage.IN_COMMITS;
  }

  static Position parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Cannot read a position in a Delta table: " + text);
    }
    return new Position(
        parts.group(1),
        Long.parseLong(parts.group(2)),
        Arrays.stream(Stage.values())
            .filter(stage -> stage.sign.equals(parts.group(3)))
            .findFirst()
            .orElseThrow(),
        Integer.parseInt(parts.group(4)));
  }

  /** Returns the last version that it has read from. */
  long reach() {
    return inSnapshot() || files == 0 ? version : version + 1;
  }

  @Override
  public String toString() {
    return table + "@" + version + stage.sign + files;
  }
}
