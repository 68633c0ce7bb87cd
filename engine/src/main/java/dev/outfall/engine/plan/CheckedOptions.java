package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.Setting;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One object's options, checked against their declarations, with where each was written. */
final class CheckedOptions {
  private final String subject;
  private final Place owner;
  private final Variables variables;
  private final Secrets secrets;
  private final Map<Option<?>, Map<String, String>> values = new HashMap<>();
  private final Map<Option<?>, Setting> written = new HashMap<>();
  private final Set<String> misspelt = new HashSet<>();
  private final List<Diagnostic> problems = new ArrayList<>();

  /**
   * Starts with no options.
   *
   * @param subject how messages name the object, such as "sink 'archive'"
   * @param owner where to report an option that is missing
   */
  CheckedOptions(String subject, Place owner, Variables variables, Secrets secrets) {
    this.subject = subject;
    this.owner = owner;
    this.variables = variables;
    this.secrets = secrets;
  }

  void check(List<Setting> settings, List<Option<?>> declared) {

    for (Setting setting : settings) {
      String name = setting.name().value();
      // An exact name wins over a family, as "kafka.brokers" does over "kafka.*".
      Optional<Option<?>> known =
          declared.stream()
              .filter(option -> option.match(name).isPresent())
              .min(Comparator.comparing(option -> !option.match(name).orElseThrow().isEmpty()));
      if (known.isPresent()) {
        accept(known.get(), setting);
      } else {
        refuseUnknown(setting, declared).ifPresent(meant -> misspelt.add(meant.name()));
      }
    }
    for (Option<?> option : declared) {
      if (option.isRequired()
          && !written.containsKey(option)
          && !misspelt.contains(option.name())) {
        problems.add(
            new Diagnostic(
                owner, subject + " needs the option '" + option + "'", option.description()));
      }
    }
  }

  /** Keeps the values of options that cannot be checked out of sight, since any may be a secret. */
  void hideUnchecked(List<Setting> settings) {
    settings.forEach(
        setting ->
            hide(
                setting,
                Secrets.suggestsSecret(setting.name().value())
                    ? Option.Secrecy.WHOLE
                    : Option.Secrecy.CREDENTIALS_INSIDE));
  }

  /** Returns one of these options by itself, with none of the problems. */
  CheckedOptions only(Option<?> option) {
    CheckedOptions one = new CheckedOptions(subject, owner, variables, secrets);
    Optional.ofNullable(values.get(option)).ifPresent(value -> one.values.put(option, value));
    return one;
  }

  /** Returns the values that can hold no secret, by name. */
  Map<String, String> openValues() {
    Map<String, String> open = new TreeMap<>();
    values.forEach(
        (option, texts) -> {
          if (option.secrecy() == Option.Secrecy.NONE && texts.containsKey("")) {
            open.put(option.name(), texts.get(""));
          }
        });
    return open;
  }

  Options options() {
    return new Options(values);
  }

  List<Diagnostic> problems() {
    return problems;
  }

  /** Tells whether the user tried to give an option, and got its name or value wrong. */
  boolean isMistaken(Option<?> option) {
    return misspelt.contains(option.name())
        || (written.containsKey(option) && !values.containsKey(option));
  }

  /** Returns where an option's value stands, or else the object's name. */
  Place place(Option<?> option) {
    Setting setting = written.get(option);
    return setting == null ? owner : setting.value().place();
  }

  private Optional<Option<?>> refuseUnknown(Setting setting, List<Option<?>> declared) {
    String name = setting.name().value();
    Optional<Option<?>> meant =
        Spelling.nearest(
                name, declared.stream().flatMap(option -> option.spellings().stream()).toList())
            .flatMap(
                spelling ->
                    declared.stream()
                        .filter(option -> option.spellings().contains(spelling))
                        .findFirst());
    hideUnchecked(List.of(setting));
    meant.ifPresent(option -> hide(setting, option.secrecy()));
    String hint =
        meant
            .map(option -> "did you mean '" + option + "'?")
            .orElseGet(
                () ->
                    "its options are: "
                        + declared.stream().map(Option::name).collect(Collectors.joining(", ")));
    problems.add(
        new Diagnostic(setting.name().place(), subject + " has no option '" + name + "'", hint));
    return meant;
  }

  private void accept(Option<?> option, Setting setting) {
    String name = setting.name().value();
    String member = option.match(name).orElseThrow();
    Option.Secrecy secrecy =
        !member.isEmpty() && Secrets.suggestsSecret(member)
            ? Option.Secrecy.WHOLE
            : option.secrecy();
    hide(setting, secrecy);
    written.put(option, setting);
    String text;
    try {
      text = variables.expand(setting.value().value(), option.quoting());
    } catch (RefusedException e) {
      problems.add(
          new Diagnostic(
              setting.value().place(),
              "option '" + name + "' of " + subject + " " + e.getMessage(),
              e.hint().orElse(null)));
      return;
    }
    secrets.add(text, secrecy);
    ValueType<?> type = option.type();
    if (!parses(type, text)) {
      String shown = secrecy == Option.Secrecy.NONE ? ", not '" + text + "'" : "";
      String hint =
          Spelling.nearest(text, type.choices())
              .map(choice -> "did you mean '" + choice + "'?")
              .orElse(null);
      problems.add(
          new Diagnostic(
              setting.value().place(),
              "option '" + name + "' of " + subject + " must be " + type.expected() + shown,
              hint));
      return;
    }
    String earlier =
        values.computeIfAbsent(option, unused -> new LinkedHashMap<>()).putIfAbsent(member, text);
    if (earlier != null && !type.parser().apply(earlier).equals(type.parser().apply(text))) {
      problems.add(
          new Diagnostic(
              setting.name().place(),
              subject + " gives the option '" + option.name().replace("*", member) + "' two values",
              "keep one of them"));
    }
  }

  /** Hides a value as it stands in the file, where escapes may spell it differently. */
  private void hide(Setting setting, Option.Secrecy secrecy) {
    Place place = setting.value().place();
    String literal =
        place.text().substring(place.start(), place.end()).replaceAll("^['\"]|['\"]$", "");
    if (!literal.matches("\\$\\{[^}]*}")) {
      secrets.add(literal, secrecy);
    }
  }

  private static boolean parses(ValueType<?> type, String text) {
    try {
      return type.parser().apply(text) != null;
    } catch (RuntimeException e) {
      return false;
    }
  }
}
