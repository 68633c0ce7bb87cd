package dev.outfall.language.spec;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Identifiers;
import dev.outfall.api.Place;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One object of a spec, whose keys match in any letter case. What is wrong with it is reported, and
 * then counts as missing.
 */
final class SpecObject {
  private static final Pattern LITERAL_BLOCK = Pattern.compile("(?:[&!]\\S*+\\s++){0,2}\\|");

  private final String subject;
  private final Place place;
  private final Consumer<Diagnostic> problems;
  private final Map<String, Node.Field> fields = new LinkedHashMap<>();
  private boolean hasMistakes;

  /** Takes an object whose keys are names of the user's choice. */
  SpecObject(String subject, Node node, Consumer<Diagnostic> problems) {
    this.subject = subject;
    this.place = node.place();
    this.problems = problems;
    if (node instanceof Node.Fields object) {
      for (Node.Field field : object.fields()) {
        if (fields.putIfAbsent(field.name().key(), field) != null) {
          report(
              field.name().place(),
              subject + " has '" + field.name() + "' twice",
              "keep one of them");
        }
      }
    } else if (!(node instanceof Node.Nothing)) {
      report(place, subject + " must be an object, with keys and values", null);
    }
  }

  /** Reports any other keys than these. */
  SpecObject with(List<String> keys) {
    for (Node.Field field : fields.values()) {
      if (!keys.contains(field.name().key())) {
        report(
            field.name().place(),
            subject + " has no key '" + field.name() + "'",
            Spelling.hint(field.name().value(), keys)
                + (keys.contains("options") ? " (options go under 'options')" : ""));
      }
    }
    return this;
  }

  Place place() {
    return place;
  }

  Collection<Node.Field> fields() {
    return fields.values();
  }

  Optional<Node> find(String key) {
    return Optional.ofNullable(fields.get(key))
        .map(Node.Field::value)
        .filter(value -> !(value instanceof Node.Nothing));
  }

  Optional<Text> text(String key) {
    return find(key).flatMap(value -> text(key, value));
  }

  /** Returns SQL without the line break that ends a block. */
  Optional<Text> sql(String key) {
    return text(key)
        .map(this::checkNotFolded)
        .map(sql -> new Text(sql.value().strip().replaceFirst(";$", ""), sql.place()));
  }

  /** YAML joins the lines of any value but a literal block, so a comment would swallow the rest. */
  Text checkNotFolded(Text sql) {
    Place at = sql.place();
    String written = at.text().substring(at.start(), at.end()).strip();
    int comment = written.indexOf("--");
    if (comment >= 0
        && written.indexOf('\n', comment) >= 0
        && sql.value().contains("--")
        && !LITERAL_BLOCK.matcher(written).lookingAt()) {
      report(
          at,
          "YAML joins these lines, so the comment after -- would swallow those that follow",
          "start the value with |, which keeps its lines");
    }
    return sql;
  }

  Optional<Text> require(String key) {
    // A misspelt key has been reported, and is likely to be this one.
    if (find(key).isEmpty() && !hasMistakes) {
      problems.accept(new Diagnostic(place, subject + " needs '" + key + "'", null));
    }
    return text(key);
  }

  boolean isTrue(String key) {
    return choice(key, List.of("true", "false")).equals(Optional.of("true"));
  }

  /** Returns one of some words, which may be written with spaces. */
  Optional<String> choice(String key, List<String> words) {
    return text(key)
        .flatMap(
            text -> {
              Optional<String> word =
                  Optional.of(text.key().replace(' ', '_')).filter(words::contains);
              if (word.isEmpty()) {
                report(
                    text.place(),
                    "'" + key + "' cannot be '" + text + "'",
                    Spelling.hint(text.value(), words));
              }
              return word;
            });
  }

  /** Returns a list's items; one value stands for a list of one. */
  List<Node> items(String key) {
    return find(key)
        .map(value -> value instanceof Node.Items list ? list.items() : List.of(value))
        .orElse(List.of());
  }

  List<Text> names(String key) {
    return items(key).stream().flatMap(item -> text(key, item).stream()).toList();
  }

  SpecObject object(String key) {
    return child("'" + key + "'", find(key).orElse(new Node.Nothing(place)));
  }

  SpecObject child(String childSubject, Node node) {
    return new SpecObject(childSubject, node, problems);
  }

  /** Returns the settings under a key. A list stands for its items with commas between. */
  List<Setting> settings(String key) {
    SpecObject all = object(key);
    List<Setting> settings = new ArrayList<>();
    for (Node.Field field : all.fields()) {
      Optional<Text> value =
          field.value() instanceof Node.Items list
              ? Optional.of(
                  new Text(
                      all.names(field.name().key()).stream()
                          .map(
                              item ->
                                  item.value().matches("(?s).*[,`].*")
                                      ? Identifiers.quote(item.value())
                                      : item.value())
                          .collect(Collectors.joining(",")),
                      list.place()))
              : text(field.name().value(), field.value());
      value.filter(unused -> field.name().key().equals("sql")).ifPresent(this::checkNotFolded);
      value.ifPresent(text -> settings.add(new Setting(field.name(), text)));
    }
    return settings;
  }

  Optional<Text> text(String key, Node value) {
    if (value instanceof Node.Scalar scalar) {
      return Optional.of(new Text(scalar.value(), scalar.place()));
    }
    report(
        value.place(),
        value instanceof Node.Nothing
            ? "'" + key + "' has no value"
            : "'" + key + "' must be a single value",
        "put quotes around text such as null, or text that starts with #, { or [");
    return Optional.empty();
  }

  void report(Place at, String message, @Nullable String hint) {
    hasMistakes = true;
    problems.accept(new Diagnostic(at, message, hint));
  }
}
