package dev.outfall.api;

import org.jspecify.annotations.Nullable;

/** The pipeline, its data or its destination needs a person: trying again would fail again. */
public final class RefusedException extends OutfallException {
  public RefusedException(String message, @Nullable String hint) {
    super(message, hint, null);
  }

  public RefusedException(String message, @Nullable String hint, Throwable cause) {
    super(message, hint, cause);
  }
}
