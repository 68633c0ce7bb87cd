package dev.outfall.api;

/** Spells names for Spark SQL. */
public final class Identifiers {
  private Identifiers() {}

  /** Quotes a name, so that Spark takes its dots, spaces and backticks as part of it. */
  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
