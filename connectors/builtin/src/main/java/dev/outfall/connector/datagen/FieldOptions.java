package dev.outfall.connector.datagen;

import dev.outfall.api.Spelling;
import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code fields.NAME.*} options. It remembers which were taken, so that none is ignored. */
final class FieldOptions {
  enum Style {
    SEQUENCE,
    RANDOM
  }

  private static final long MAX_LENGTH = 1 << 20;

  static final Option<Style> KIND =
      Option.of(
          "fields.*.kind",
          ValueType.oneOf(List.of(Style.values())),
          "Whether a column counts up or is random. By default a column counts up if it has a"
              + " `start` or an `end`, or has no `min` or `max` and is a timestamp or named `id`.");

  static final Option<String> START =
      Option.of("fields.*.start", ValueType.TEXT, "The first value of a sequence.");

  static final Option<String> END =
      Option.of(
          "fields.*.end", ValueType.TEXT, "The last value of a sequence. The source ends there.");

  static final Option<String> MIN =
      Option.of("fields.*.min", ValueType.TEXT, "The least random value.");

  static final Option<String> MAX =
      Option.of("fields.*.max", ValueType.TEXT, "The greatest random value.");

  static final Option<Long> LENGTH =
      Option.of(
          "fields.*.length",
          ValueType.wholeNumberFrom(0)
              .where("a whole number from 0 to " + MAX_LENGTH, length -> length <= MAX_LENGTH),
          "The length of a random string or binary value (10 by default), or of an array or map"
              + " (3).");

  static final List<Option<?>> ALL = List.of(KIND, START, END, MIN, MAX, LENGTH);

  private final Context context;
  private final List<String> fields = new ArrayList<>();
  private final Set<String> taken = new HashSet<>();

  FieldOptions(Context context) {
    this.context = context;
  }

  /** Notes that a column, or a struct's field such as {@code address.city}, exists. */
  void declare(String field) {
    fields.add(field);
  }

  boolean has(Option<?> option, String field) {
    return context.options().family(option).keySet().stream().anyMatch(field::equalsIgnoreCase);
  }

  <T> Optional<T> take(Option<T> option, String field) {
    Optional<Map.Entry<String, T>> given =
        context.options().family(option).entrySet().stream()
            .filter(entry -> entry.getKey().equalsIgnoreCase(field))
            .findFirst();
    given.ifPresent(entry -> taken.add(name(option, entry.getKey())));
    return given.map(Map.Entry::getValue);
  }

  void refuse(Option<?> option, String field, String problem, @Nullable String hint) {
    context.refuse(option, "option '" + name(option, field) + "' " + problem, hint);
  }

  void refuseUntaken() {
    for (Option<?> option : ALL) {
      for (String field : context.options().family(option).keySet()) {
        if (fields.stream().noneMatch(field::equalsIgnoreCase)) {
          refuse(option, field, "names no column", Spelling.hint(field, fields));
        } else if (!taken.contains(name(option, field))) {
          refuse(
              option,
              field,
              "does not apply to that column",
              "a sequence takes start and end; a random number or time takes min and max; a random"
                  + " string, binary value, array or map takes length");
        }
      }
    }
  }

  private static String name(Option<?> option, String field) {
    return option.name().replace("*", field);
  }
}
