package dev.outfall.api;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure that a user can act on: it has a cause and a next step, and needs no stack trace. */
public abstract sealed class OutfallException extends RuntimeException
    permits RefusedException, OutageException, InvalidPipelineException, AlreadyRunningException {
  private final @Nullable String hint;

  OutfallException(String message, @Nullable String hint, @Nullable Throwable cause) {
    super(message, cause);
    this.hint = hint;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  /** Returns the next step for the user, where one is known. */
  public Optional<String> hint() {
    return Optional.ofNullable(hint);
  }
}
