package dev.outfall.connector.jdbc;

import java.io.Serializable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code table} option. */
record TableName(@Nullable Identifier schema, Identifier table) implements Serializable {
  private static final String PART = "(\"(?:[^\"\\x00]|\"\")++\"|[^.\"\\x00]++)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** Takes all of a text as the table's own name. */
  static TableName of(String name) {
    return new TableName(null, new Identifier(name, false));
  }

  static TableName parse(String text) {
    Matcher name = NAME.matcher(text);
    if (!name.matches()) {
      throw new IllegalArgumentException("Cannot read a table's name");
    }
    return new TableName(name.group(1) == null ? null : part(name.group(1)), part(name.group(2)));
  }

  private static Identifier part(String written) {
    return written.startsWith("\"")
        ? new Identifier(written.substring(1, written.length() - 1).replace("\"\"", "\""), true)
        : new Identifier(written, false);
  }

  @Override
  public String toString() {
    return (schema == null ? "" : schema + ".") + table;
  }
}
