package dev.outfall.api.sink;

import java.util.Locale;

/** How often a row can arrive. */
public enum Guarantee {
  AT_LEAST_ONCE,
  EXACTLY_ONCE;

  public boolean meets(Guarantee least) {
    return this == EXACTLY_ONCE || least == AT_LEAST_ONCE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
