package dev.outfall.engine.storage;

/**
 * The names of the tables that the pipeline keeps for a source, table or sink, which is their
 * owner.
 */
public final class Hidden {
  public static final String SEPARATOR = "$";
  private static final String STAGE = "stage";

  private Hidden() {}

  public static String name(String owner, String purpose) {
    return owner + SEPARATOR + purpose;
  }

  /** Names a table that holds a step of a view, for as long as the view has this definition. */
  public static String stage(String view, String definition, int number) {
    return name(owner(view), STAGE + number + "-" + definition.substring(0, 12));
  }

  public static boolean isStage(String name) {
    return name.contains(SEPARATOR + STAGE);
  }

  /** Returns the name that the user declared: a hidden table's owner, and any other name itself. */
  public static String owner(String name) {
    return name.contains(SEPARATOR) ? name.substring(0, name.indexOf(SEPARATOR)) : name;
  }
}
