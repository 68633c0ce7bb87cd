package dev.outfall.api.model;

import dev.outfall.api.Place;
import java.util.Locale;

/** A name, value or query, with the place where it was written. */
public record Text(String value, Place place) {
  /** Returns the value as names are compared: without regard to letter case. */
  public String key() {
    return value.toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return value;
  }
}
