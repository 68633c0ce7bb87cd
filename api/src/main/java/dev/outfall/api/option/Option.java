package dev.outfall.api.option;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one option. Names and aliases match without regard to letter case.
 *
 * @param <T> the parsed value
 */
public final class Option<T> {
  /** How much of a value must stay out of output, logs and storage. */
  public enum Secrecy {
    NONE,
    /** An address that may have credentials inside it. */
    CREDENTIALS_INSIDE,
    WHOLE
  }

  /** Keeps a variable's value a value, in an option that holds code. */
  @FunctionalInterface
  public interface Quoting {
    /**
     * Spells a value so that it means itself after this code.
     *
     * @throws RefusedException if it cannot stand there; the message goes on from the option's name
     */
    String quote(String before, String value);
  }

  private final String name;
  private final String description;
  private final ValueType<T> type;
  private final List<String> aliases;
  private final @Nullable String defaultText;
  private final boolean required;
  private final Secrecy secrecy;
  private final Quoting quoting;

  private Option(
      String name,
      String description,
      ValueType<T> type,
      List<String> aliases,
      @Nullable String defaultText,
      boolean required,
      Secrecy secrecy,
      Quoting quoting) {
    this.quoting = quoting;
    this.name = name;
    this.description = description;
    this.type = type;
    this.aliases = aliases;
    this.defaultText = defaultText;
    this.required = required;
    this.secrecy = secrecy;
  }

  /**
   * Declares an option. A name with one {@code *}, such as {@code header.*}, declares a family,
   * which {@link Options#family} reads.
   *
   * @param description one or two sentences for the reference docs, in Markdown
   */
  public static <T> Option<T> of(String name, ValueType<T> type, String description) {
    return new Option<>(
        name, description, type, List.of(), null, false, Secrecy.NONE, (before, value) -> value);
  }

  /** Adds the spellings that users bring from elsewhere. */
  public Option<T> alias(String... names) {
    return new Option<>(
        name, description, type, List.of(names), defaultText, required, secrecy, quoting);
  }

  /** Sets the default, written as a user would write it. */
  public Option<T> orElse(String text) {
    return new Option<>(name, description, type, aliases, text, required, secrecy, quoting);
  }

  public Option<T> required() {
    return new Option<>(name, description, type, aliases, defaultText, true, secrecy, quoting);
  }

  public Option<T> secret(Secrecy part) {
    return new Option<>(name, description, type, aliases, defaultText, required, part, quoting);
  }

  /**
   * Marks the option as code, in which variables are quoted. One that is the whole value is the
   * code itself.
   */
  public Option<T> code(Quoting variables) {
    return new Option<>(
        name, description, type, aliases, defaultText, required, secrecy, variables);
  }

  public Quoting quoting() {
    return quoting;
  }

  public String name() {
    return name;
  }

  public String description() {
    return description;
  }

  public ValueType<T> type() {
    return type;
  }

  public List<String> aliases() {
    return aliases;
  }

  public Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  public boolean isRequired() {
    return required;
  }

  public Secrecy secrecy() {
    return secrecy;
  }

  /** Returns the name, then the aliases. */
  public List<String> spellings() {
    return Stream.concat(Stream.of(name), aliases.stream()).toList();
  }

  /**
   * Matches a name that a user wrote.
   *
   * @return nothing if it is not this option; else what stood for the {@code *}, or "" if the
   *     option is not a family
   */
  public Optional<String> match(String written) {
    for (String spelling : spellings()) {
      String pattern = Pattern.quote(spelling).replace("*", "\\E(.+)\\Q");
      Matcher matcher = Pattern.compile(pattern, Pattern.CASE_INSENSITIVE).matcher(written);
      if (matcher.matches()) {
        return Optional.of(matcher.groupCount() == 0 ? "" : matcher.group(1));
      }
    }
    return Optional.empty();
  }

  @Override
  public String toString() {
    return name;
  }
}
