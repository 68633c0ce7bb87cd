package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Spelling;
import dev.outfall.api.connector.Connector;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.Text;
import dev.outfall.api.option.Options;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A source or sink whose options have been checked.
 *
 * @param subject how messages name it, such as "sink 'archive'"
 * @param connector empty if there is none by the given name
 */
record Declared<C extends Connector>(
    Text name, String subject, Optional<C> connector, CheckedOptions checked) {
  private static final Map<String, String> KNOWN_AS =
      Map.of(
          "postgres",
          "jdbc",
          "postgresql",
          "jdbc",
          "sqlite",
          "jdbc",
          "deltalake",
          "delta",
          "filesystem",
          "file",
          "csv",
          "file",
          "json",
          "file",
          "parquet",
          "file",
          "print",
          "console");

  static <C extends Connector> Declared<C> check(
      String role,
      Text name,
      List<Setting> settings,
      List<C> connectors,
      Variables variables,
      Secrets secrets) {
    String subject = role + " '" + name + "'";
    List<String> names = connectors.stream().map(Connector::name).toList();
    CheckedOptions choice = new CheckedOptions(subject, name.place(), variables, secrets);
    List<Setting> choosing =
        settings.stream()
            .filter(
                setting ->
                    Spelling.nearest(
                            setting.name().value(), List.of(CommonOptions.CONNECTOR.name()))
                        .isPresent())
            .toList();
    choice.check(choosing, List.of(CommonOptions.CONNECTOR));
    Optional<String> wanted = choice.options().find(CommonOptions.CONNECTOR);
    Optional<C> connector =
        wanted.flatMap(
            text ->
                connectors.stream()
                    .filter(known -> known.name().equalsIgnoreCase(text))
                    .findFirst());
    if (connector.isEmpty()) {
      choice.hideUnchecked(settings);
      wanted.ifPresent(
          text ->
              choice
                  .problems()
                  .add(
                      new Diagnostic(
                          choice.place(CommonOptions.CONNECTOR),
                          "there is no " + role + " connector '" + text + "'",
                          Optional.ofNullable(KNOWN_AS.get(text.toLowerCase(Locale.ROOT)))
                              .filter(names::contains)
                              .map(known -> "write '" + known + "'")
                              .orElseGet(() -> Spelling.hint(text, names)))));
      return new Declared<>(name, subject, connector, choice);
    }
    CheckedOptions checked = new CheckedOptions(subject, name.place(), variables, secrets);
    checked.check(settings, Connectors.allOptions(connector.get()));
    return new Declared<>(name, subject, connector, checked);
  }

  boolean isSound() {
    return checked.problems().isEmpty();
  }

  Options options() {
    return checked.options();
  }

  boolean keepsDeadLetters() {
    return options().get(CommonOptions.ON_ERROR) == CommonOptions.OnError.DEAD_LETTER;
  }
}
