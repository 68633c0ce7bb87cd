package dev.outfall.formats.decode;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.BadRowException;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A value that its column cannot hold exactly. */
public final class BadValueException extends Exception {
  private final String column;
  private final String problem;
  private final @Nullable String hint;
  private final boolean otherNotation;

  BadValueException(String problem, @Nullable String hint) {
    this("", problem, hint, false);
  }

  private BadValueException(
      String column, String problem, @Nullable String hint, boolean otherNotation) {
    super(column.isEmpty() ? problem : "column '" + column + "': " + problem, null, false, false);
    this.column = column;
    this.problem = problem;
    this.hint = hint;
    this.otherNotation = otherNotation;
  }

  static BadValueException of(String text, String fault, @Nullable String hint) {
    return new BadValueException(quote(text) + " " + fault, hint);
  }

  /** Describes a value that an option would make readable. */
  static BadValueException inOtherNotation(String text, String fault, String hint) {
    return new BadValueException("", quote(text) + " " + fault, hint, true);
  }

  static BadValueException missing() {
    return new BadValueException(
        "no value, but it is declared NOT NULL", "fill in the value, or drop NOT NULL");
  }

  /** Shortens input for a message, and keeps it on one line. */
  static String quote(String text) {
    return "'" + StringUtils.abbreviate(text, 80).replaceAll("\\p{Cntrl}", " ") + "'";
  }

  /** Returns the same problem, as one of a column or of a field around the one named so far. */
  public BadValueException in(String name) {
    return new BadValueException(
        column.isEmpty() ? name : name + "." + column, problem, hint, otherNotation);
  }

  /** Returns the column, as far as {@link #in} has named it, the value and its fault. */
  public String reason() {
    return requireNonNull(getMessage());
  }

  public BadRowException toBadRow(String record, String position) {
    return new BadRowException(reason(), record, position, hint);
  }

  /** Returns this problem as that of a whole input. */
  public RefusedException toRefusal(String label) {
    return new RefusedException(label + ": " + reason(), hint);
  }

  boolean isOtherNotation() {
    return otherNotation;
  }

  BadValueException orHint(String fallback) {
    return hint == null ? new BadValueException(column, problem, fallback, otherNotation) : this;
  }
}
