package dev.outfall.api;

import org.jspecify.annotations.Nullable;

/**
 * An outside system failed, so trying again may work. The engine treats a connector's other
 * exceptions the same way; throw this one to give a better message or a hint.
 */
public final class OutageException extends OutfallException {
  public OutageException(String message, @Nullable String hint) {
    super(message, hint, null);
  }

  public OutageException(String message, @Nullable String hint, Throwable cause) {
    super(message, hint, cause);
  }
}
