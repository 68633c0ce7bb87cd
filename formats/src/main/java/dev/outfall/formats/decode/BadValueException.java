package dev.outfall.formats.decode;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.BadRowException;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A value that its column cannot hold exactly. */
public final class BadValueException extends Exception {
  private final String column;
  private final String problem;
  private final @Nullable String hint;

  /** The part of the hint that holds where the input cannot be changed. */
  private final @Nullable String workaround;

  private final boolean otherNotation;

  public BadValueException(String problem, @Nullable String hint) {
    this(problem, hint, hint);
  }

  BadValueException(String problem, @Nullable String hint, @Nullable String workaround) {
    this("", problem, hint, workaround, false);
  }

  private BadValueException(
      String column,
      String problem,
      @Nullable String hint,
      @Nullable String workaround,
      boolean otherNotation) {
    super(column.isEmpty() ? problem : "column '" + column + "': " + problem, null, false, false);
    this.column = column;
    this.problem = problem;
    this.hint = hint;
    this.workaround = workaround;
    this.otherNotation = otherNotation;
  }

  public static BadValueException of(String text, String fault, @Nullable String hint) {
    return new BadValueException(quote(text) + " " + fault, hint);
  }

  /** Describes a value that an option would make readable. */
  static BadValueException inOtherNotation(String text, String fault, String hint) {
    return new BadValueException("", quote(text) + " " + fault, hint, hint, true);
  }

  public static BadValueException missing() {
    return new BadValueException(
        "no value, but it is declared NOT NULL",
        "fill in the value, or drop NOT NULL",
        "drop NOT NULL");
  }

  /** Shortens input for a message, and keeps it on one line. */
  static String quote(String text) {
    return "'" + StringUtils.abbreviate(text, 80).replaceAll("\\p{Cntrl}", " ") + "'";
  }

  /** Returns the same problem, as one of a column or of a field around the one named so far. */
  public BadValueException in(String name) {
    return new BadValueException(
        column.isEmpty() ? name : name + "." + column, problem, hint, workaround, otherNotation);
  }

  /** Returns the column, as far as {@link #in} has named it, the value and its fault. */
  public String reason() {
    return requireNonNull(getMessage());
  }

  /** Returns a change of options or columns that would make the value readable as it is. */
  public Optional<String> workaround() {
    return Optional.ofNullable(workaround);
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
    return hint == null
        ? new BadValueException(column, problem, fallback, fallback, otherNotation)
        : this;
  }
}
