package dev.outfall.api.option;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The checked values of one object's options. They stay on the driver. */
public final class Options {
  private final Map<Option<?>, Map<String, String>> given;

  /**
   * Holds values that have passed their options' checks.
   *
   * @param given each given option's texts, by what {@link Option#match} returned
   */
  public Options(Map<Option<?>, Map<String, String>> given) {
    this.given = Map.copyOf(given);
  }

  /** Returns the value of an option that is required or has a default. */
  public <T> T get(Option<T> option) {
    return find(option)
        .orElseThrow(
            () -> new IllegalArgumentException("Cannot get an option with no default: " + option));
  }

  /** Returns the given value, else the default, else nothing. */
  public <T> Optional<T> find(Option<T> option) {
    return Optional.ofNullable(given.getOrDefault(option, Map.of()).get(""))
        .or(option::defaultText)
        .map(option.type().parser());
  }

  /** Tells whether the user wrote the option. */
  public boolean isGiven(Option<?> option) {
    return given.containsKey(option);
  }

  /** Returns a family's values, by the part of each name that stood for the {@code *}. */
  public <T> Map<String, T> family(Option<T> option) {
    Map<String, T> values = new LinkedHashMap<>();
    given
        .getOrDefault(option, Map.of())
        .forEach((member, text) -> values.put(member, option.type().parser().apply(text)));
    return values;
  }
}
