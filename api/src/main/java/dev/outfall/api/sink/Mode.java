package dev.outfall.api.sink;

import java.util.Locale;

/** What a sink does with its rows: the {@code type} option. */
public enum Mode {
  APPEND,
  UPSERT,
  OVERWRITE,
  DEBEZIUM;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
