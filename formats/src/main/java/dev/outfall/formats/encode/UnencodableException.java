package dev.outfall.formats.encode;

import static java.util.Objects.requireNonNull;

/** A row holds a value that the format cannot keep. Nothing of that row was written. */
public final class UnencodableException extends Exception {
  /**
   * Names the column at fault.
   *
   * @param problem finishes the sentence "column 'name' ..."
   */
  public UnencodableException(String column, String problem) {
    super("column '" + column + "' " + problem, null, false, false);
  }

  /** Returns the reason to give to {@code Rows.reject}. */
  public String reason() {
    return requireNonNull(getMessage());
  }
}
