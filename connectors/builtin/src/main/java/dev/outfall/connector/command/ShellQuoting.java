package dev.outfall.connector.command;

import dev.outfall.api.RefusedException;
import java.util.regex.Pattern;

/** Spells a variable's value so that the shell takes none of it for syntax. */
final class ShellQuoting {
  /** These start quoting rules of their own. */
  private static final Pattern INTRICATE = Pattern.compile("`|\\$[({']|<<|#|[\\\\$]\\z");

  private ShellQuoting() {}

  static String quote(String before, String value) {
    char open = 0;
    StringBuilder active = new StringBuilder();
    for (int i = 0; i < before.length(); i++) {
      char c = before.charAt(i);
      if (open == '\'') {
        open = c == '\'' ? 0 : open;
      } else if (c == '\\' && i + 1 < before.length()) {
        i++;
      } else {
        active.append(c);
        open = c == open ? 0 : open == 0 && (c == '\'' || c == '"') ? c : open;
      }
    }
    if (INTRICATE.matcher(active).find()) {
      throw new RefusedException(
          "has a variable where the shell could run its value",
          "pass it as 'env.NAME' = '${NAME}', and write \"$NAME\" in the command");
    }
    String word = "'" + value.replace("'", "'\\''") + "'";
    return open == 0 ? word : open + word + open;
  }
}
