package dev.outfall.cli;

import dev.outfall.api.option.Option;
import dev.outfall.cli.ConnectorReference.OptionReference;
import dev.outfall.engine.plan.CommonOptions;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the reference page of the docs from the options' declarations. */
final class OptionsPage {
  private final StringBuilder page =
      new StringBuilder(
          """
          # Options

          <!-- Generated: ./outfall connectors --markdown > docs/options.md -->

          Names and listed values match in any letter case. `outfall connectors NAME` shows the same in a terminal.
          """);

  private OptionsPage() {}

  static String of(List<ConnectorReference> connectors) {
    OptionsPage page = new OptionsPage();
    List<OptionReference> ofSources = references(CommonOptions.OF_SOURCES);
    List<OptionReference> ofSinks = references(CommonOptions.OF_SINKS);
    page.section(
        "Pipeline settings",
        "Given with `SET name = value`.",
        references(CommonOptions.OF_PIPELINES));
    page.section("Every source", "Beside the connector's own options.", ofSources);
    page.section("Every sink", "Beside the connector's own options.", ofSinks);
    for (ConnectorReference connector : connectors) {
      String modes = connector.modes().isEmpty() ? "" : " Modes: " + connector.modesText() + ".";
      page.section(
          "`" + connector.name() + "` " + connector.role(),
          connector.summary() + modes,
          connector.options().stream()
              .filter(option -> !ofSources.contains(option) && !ofSinks.contains(option))
              .toList());
    }
    return page.page.toString();
  }

  private static List<OptionReference> references(List<Option<?>> options) {
    return options.stream().map(OptionReference::of).toList();
  }

  private void section(String title, String introduction, List<OptionReference> options) {
    page.append("\n## ")
        .append(title)
        .append("\n\n")
        .append(introduction)
        .append("\n\n| Option | Value | Meaning |\n|---|---|---|\n");
    for (OptionReference option : options) {
      String value =
          Stream.concat(
                  Stream.of(option.value()), option.remarks(text -> "`" + text + "`").stream())
              .collect(Collectors.joining("; "));
      page.append(
          Stream.of("`" + option.name() + "`", value, option.description())
              .map(cell -> cell.replace("|", "\\|"))
              .collect(Collectors.joining(" | ", "| ", " |\n")));
    }
  }
}
