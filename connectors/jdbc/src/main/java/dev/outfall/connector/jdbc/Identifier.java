package dev.outfall.connector.jdbc;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The name of a table or schema, as a user wrote it.
 *
 * @param exact whether it stood in double quotes
 */
record Identifier(String text, boolean exact) implements Serializable {
  private static final Pattern CAPITALS = Pattern.compile("[A-Z]+");

  /** Returns a name as SQL that can mean nothing else. */
  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Returns the name as a database folds it, which is for ASCII letters only. */
  String folded() {
    return CAPITALS.matcher(text).replaceAll(found -> found.group().toLowerCase(Locale.ROOT));
  }

  /** Returns the names that this one finds, the better match first. */
  List<String> spellings() {
    return exact || text.equals(folded()) ? List.of(text) : List.of(text, folded());
  }

  @Override
  public String toString() {
    return text.contains(".") || text.contains("\"") ? quote(text) : text;
  }
}
