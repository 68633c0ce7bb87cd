package dev.outfall.api;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** One problem in a pipeline's definition. */
public record Diagnostic(Place place, String message, @Nullable String hint)
    implements Serializable {
  @Override
  public String toString() {
    return place + ": error: " + message + (hint == null ? "" : "\n  hint: " + hint);
  }
}
