package dev.outfall.connector.spark;

import dev.outfall.api.Identifiers;
import dev.outfall.api.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Knows where Spark SQL's strings, quoted names and comments are. */
final class SqlText {
  /** Each alternative also matches one that is still open at the end. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "--[^\\n"
              + "]*+\\n"
              + "?|/\\*.*?(?:\\*/|\\z)|(?<!\\w)[rR](?:'[^']*+'?|\"[^\"]*+\"?)|'(?:[^'\\\\]|\\\\.?)*+'?|\"(?:[^\"\\\\]|\\\\.?)*+\"?"
              + "|(?<path>(?<![\\w.`])(?i:delta)\\s*+\\.\\s*+)?`(?<name>(?:[^`]|``)*+)`?|;",
          Pattern.DOTALL);

  private SqlText() {}

  /**
   * Cuts a script into statements.
   *
   * @param paths gives what to write for the path in {@code delta.`path`}
   */
  static List<String> statements(String script, UnaryOperator<String> paths) {
    List<String> statements = new ArrayList<>();
    StringBuilder current = new StringBuilder();
    Matcher token = TOKEN.matcher(script + "\n;");
    while (token.find()) {
      token.appendReplacement(current, "");
      if (token.group().equals(";")) {
        statements.add(current.toString().strip());
        current.setLength(0);
      } else if (token.group("path") != null) {
        current
            .append("delta.")
            .append(Identifiers.quote(paths.apply(token.group("name").replace("``", "`"))));
      } else {
        current.append(token.group().startsWith("--") ? "\n" : token.group());
      }
    }
    if (!current.isEmpty()) {
      throw new RefusedException("a quote or comment in 'sql' is never closed", null);
    }
    return statements.stream()
        .filter(statement -> !statement.matches("(?s)(\\s|/\\*.*?\\*/)*+"))
        .toList();
  }

  /**
   * Spells a variable's value as a part of the string or quoted name in which it stands, or else as
   * a string.
   */
  static String quote(String before, String value) {
    String escaped = value.replace("\\", "\\\\").replace("'", "\\'").replace("\"", "\\\"");
    // A token that takes in one more character was still open.
    Matcher token = TOKEN.matcher(before + "\0");
    while (token.find()) {
      if (token.end() > before.length()) {
        if (token.group("name") != null) {
          return value.replace("`", "``");
        } else if (token.group().matches("(?s)['\"](?:[^\\\\]|\\\\[^\\x00])*+")) {
          return escaped;
        }
        throw new RefusedException(
            "has a variable in a comment, in a raw string or after a backslash",
            "move it, or write $${ for the text itself");
      }
    }
    return " '" + escaped + "'";
  }
}
