package dev.outfall.api.option;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How an option's text becomes its value.
 *
 * @param expected what to write, for docs and messages: "a whole number from 1"
 * @param choices every allowed value, or none if they cannot be listed
 * @param parser throws any {@link RuntimeException} for a text that it does not take; the message
 *     is never shown, since it may quote a secret
 */
public record ValueType<T>(String expected, List<String> choices, Function<String, T> parser) {
  private static final Pattern AMOUNT = Pattern.compile("\\s*(\\d+)\\s*([a-z]*)\\s*");
  private static final Map<String, Long> MILLIS =
      Map.ofEntries(
          Map.entry("ms", 1L),
          Map.entry("millisecond", 1L),
          Map.entry("s", 1_000L),
          Map.entry("sec", 1_000L),
          Map.entry("second", 1_000L),
          Map.entry("m", 60_000L),
          Map.entry("min", 60_000L),
          Map.entry("minute", 60_000L),
          Map.entry("h", 3_600_000L),
          Map.entry("hour", 3_600_000L),
          Map.entry("d", 86_400_000L),
          Map.entry("day", 86_400_000L));
  private static final Map<String, Long> BYTES =
      Map.of(
          "", 1L, "b", 1L, "byte", 1L, "k", 1L << 10, "kb", 1L << 10, "m", 1L << 20, "mb", 1L << 20,
          "g", 1L << 30, "gb", 1L << 30, "tb", 1L << 40);

  /** Any text, the empty one too. */
  public static final ValueType<String> ANY_TEXT = of("text", text -> text);

  /** Text that is not empty. */
  public static final ValueType<String> TEXT =
      ANY_TEXT.where("text that is not empty", text -> !text.isEmpty());

  public static final ValueType<Boolean> BOOLEAN =
      choice(Map.of("true", true, "false", false), List.of("true", "false"));

  public static final ValueType<Duration> DURATION =
      of(
          "a duration such as '30 seconds'",
          text ->
              text.strip().equals("0") ? Duration.ZERO : Duration.ofMillis(amount(text, MILLIS)));

  /** A number of bytes; a KB is 1,024 of them. */
  public static final ValueType<Long> SIZE =
      of("a size such as '256 MB'", text -> amount(text, BYTES));

  /** Comma-separated column names; one that holds a comma goes in backticks. */
  public static final ValueType<List<String>> COLUMNS =
      of("column names, separated by commas", ValueType::columns);

  public static <T> ValueType<T> of(String expected, Function<String, T> parser) {
    return new ValueType<>(expected, List.of(), parser);
  }

  public static ValueType<Long> wholeNumberFrom(long least) {
    return of("", text -> Long.parseLong(text.strip()))
        .where("a whole number from " + least, value -> value >= least);
  }

  /** One of the given constants, each spelled as its {@code toString()} in lower case. */
  public static <E> ValueType<E> oneOf(List<E> constants) {
    Map<String, E> byName = new LinkedHashMap<>();
    constants.forEach(
        constant -> byName.put(constant.toString().toLowerCase(Locale.ROOT), constant));
    return choice(byName, List.copyOf(byName.keySet()));
  }

  /** Also takes another spelling of a value, without listing it. */
  public ValueType<T> alias(String spelling, T value) {
    return new ValueType<>(
        expected,
        choices,
        text -> text.strip().equalsIgnoreCase(spelling) ? value : parser.apply(text));
  }

  /** Takes only the values that pass a test. */
  public ValueType<T> where(String nowExpected, Predicate<T> test) {
    return of(nowExpected, text -> Optional.of(parser.apply(text)).filter(test).orElseThrow());
  }

  private static <T> ValueType<T> choice(Map<String, T> byName, List<String> names) {
    return new ValueType<>(
        "one of " + String.join(", ", names),
        names,
        text -> requireNonNull(byName.get(text.strip().toLowerCase(Locale.ROOT))));
  }

  private static long amount(String text, Map<String, Long> units) {
    Matcher matcher = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      throw new IllegalArgumentException("Cannot read an amount");
    }
    String unit = matcher.group(2);
    Long factor = units.get(units.containsKey(unit) ? unit : unit.replaceFirst("(?<=...)s$", ""));
    return Math.multiplyExact(Long.parseLong(matcher.group(1)), requireNonNull(factor));
  }

  private static List<String> columns(String text) {
    Matcher matcher =
        Pattern.compile("\\G\\s*+(?:`((?:[^`]|``)++)`\\s*|([^,`]+))(,|$)").matcher(text);
    List<String> names = new ArrayList<>();
    while (matcher.find()) {
      names.add(
          matcher.group(1) != null
              ? matcher.group(1).replace("``", "`")
              : matcher.group(2).strip());
      if (matcher.group(3).isEmpty()) {
        return List.copyOf(names);
      }
    }
    throw new IllegalArgumentException("Cannot read column names");
  }
}
