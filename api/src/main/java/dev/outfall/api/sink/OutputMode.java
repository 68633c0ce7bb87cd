package dev.outfall.api.sink;

import java.util.Locale;

/** Which rows of an aggregate each batch holds: the {@code output_mode} option. */
public enum OutputMode {
  /** Those that have become final. */
  APPEND,
  /** Those that have changed. */
  UPDATE,
  /** All of them. */
  COMPLETE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
