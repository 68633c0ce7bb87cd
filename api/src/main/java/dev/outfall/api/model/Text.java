package dev.outfall.api.model;

import dev.outfall.api.Place;
import java.util.Locale;

/** A name, value or query, with the place where it was written. */
public record Text(String value, Place place) {
  /** Returns the value as names are compared: without regard to letter case. */
  public String key() {
    return value.toLowerCase(Locale.ROOT);
  }

  /**
   * Finds a part of the value in the pipeline's text, where quotes, escapes and indentation may
   * have been added. If the value was not written there, it gives the whole place.
   */
  public Place locate(int from, int to) {
    int first = -1;
    int last = -1;
    int at = place.start();
    for (int i = 0; i < value.length(); i++) {
      if (!Character.isWhitespace(value.charAt(i))) {
        at = place.text().indexOf(value.charAt(i), at) + 1;
        if (at == 0 || at > place.end()) {
          return place;
        }
        first = first < 0 && i >= from ? at - 1 : first;
        last = i < to ? at : last;
      }
    }
    return first < 0
        ? place.narrow(Math.max(last, place.start()) - place.start(), 0)
        : new Place(place.file(), place.text(), first, Math.max(first, last));
  }

  @Override
  public String toString() {
    return value;
  }
}
