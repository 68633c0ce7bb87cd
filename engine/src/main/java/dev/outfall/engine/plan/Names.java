package dev.outfall.engine.plan;

import dev.outfall.api.sink.FlowId;
import java.util.Locale;

/** Rules for the names of a pipeline and its objects. */
final class Names {
  /** Three names together make a file's name, which may have 255 bytes. */
  private static final int LONGEST_ESCAPED = 72;

  private Names() {}

  static boolean fits(String name) {
    return FlowId.escape(name.toLowerCase(Locale.ROOT)).length() <= LONGEST_ESCAPED
        && FlowId.escape(name).length() <= 100;
  }

  static String shorten(String name) {
    return fits(name)
        ? name
        : shorten(name.substring(0, name.offsetByCodePoints(name.length(), -1)));
  }
}
