package dev.outfall.language;

import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a quoted option value as Spark SQL reads a string. */
final class StringLiteral {
  private static final Map<String, String> ESCAPES =
      Map.of("t", "\t", "n", "\n", "r", "\r", "\\", "\\", "'", "'", "\"", "\"");

  private StringLiteral() {}

  static String value(String literal) {
    char quote = literal.charAt(literal.length() - 1);
    if (literal.charAt(0) != quote) {
      return literal.substring(2, literal.length() - 1);
    }
    return Pattern.compile("\\\\u(\\p{XDigit}{4})|\\\\(.)|" + quote + quote)
        .matcher(literal.substring(1, literal.length() - 1))
        .replaceAll(escape -> Matcher.quoteReplacement(meaning(escape, quote)));
  }

  private static String meaning(MatchResult escape, char quote) {
    if (escape.group(1) != null) {
      return String.valueOf((char) Integer.parseInt(escape.group(1), 16));
    }
    // Spark drops the backslash of an unknown escape, which would silently change a path or
    // password.
    return escape.group(2) == null
        ? String.valueOf(quote)
        : ESCAPES.getOrDefault(escape.group(2), escape.group());
  }
}
