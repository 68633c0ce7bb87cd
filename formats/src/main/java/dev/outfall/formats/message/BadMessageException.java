package dev.outfall.formats.message;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A message that cannot become a row. Whoever read it adds its raw text and position. */
public final class BadMessageException extends Exception {
  private final @Nullable String hint;

  /**
   * Describes a bad message.
   *
   * @param reason names the column and the value where one is at fault
   * @param hint what would make the message readable, given that it cannot be changed
   */
  public BadMessageException(String reason, @Nullable String hint) {
    super(reason, null, false, false);
    this.hint = hint;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  public Optional<String> hint() {
    return Optional.ofNullable(hint);
  }
}
