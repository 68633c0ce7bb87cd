package dev.outfall.language.spec;

import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.WatermarkDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the parts of a spec that stand by themselves into the model. */
final class SpecParts {
  private static final Pattern NOT_NULL = Pattern.compile("(?is)(.*\\S)\\s+NOT\\s+NULL\\s*");

  private SpecParts() {}

  static Optional<SourceDefinition> source(Text name, SpecObject source) {
    Optional<WatermarkDefinition> watermark =
        source
            .find("watermark")
            .map(unused -> source.object("watermark").with(SpecKeys.WATERMARK))
            .flatMap(
                mark ->
                    mark.require("column")
                        .map(
                            column ->
                                new WatermarkDefinition(
                                    column,
                                    mark.text("delay")
                                        .map(
                                            delay ->
                                                new Text(
                                                    "INTERVAL "
                                                        + delay
                                                            .value()
                                                            .replaceFirst("(?i)^INTERVAL\\s+", ""),
                                                    delay.place()))
                                        .orElse(new Text("INTERVAL 0 SECONDS", column.place())))));
    List<ColumnDefinition> columns = columns(source);
    return source
        .require("connector")
        .map(
            connector ->
                new SourceDefinition(name, columns, watermark, options(connector, source)));
  }

  static List<Setting> options(Text connector, SpecObject owner) {
    return Stream.concat(
            Stream.of(new Setting(new Text("connector", connector.place()), connector)),
            owner.settings("options").stream())
        .toList();
  }

  static List<ColumnDefinition> columns(SpecObject owner) {
    List<ColumnDefinition> columns = new ArrayList<>();
    for (Node.Field field : owner.object("columns").fields()) {
      Optional<SpecObject> details =
          Optional.of(field.value())
              .filter(Node.Fields.class::isInstance)
              .map(
                  node -> owner.child("column '" + field.name() + "'", node).with(SpecKeys.COLUMN));
      Optional<Text> written =
          details.isPresent()
              ? details.get().require("type")
              : owner.text(field.name().value(), field.value());
      written.ifPresent(
          type -> {
            Matcher required = NOT_NULL.matcher(type.value());
            columns.add(
                new ColumnDefinition(
                    field.name(),
                    required.matches() ? new Text(required.group(1), type.place()) : type,
                    !required.matches(),
                    details.flatMap(column -> column.text("comment")).map(Text::value)));
          });
    }
    return columns;
  }

  static List<Expectation> expectations(SpecObject owner) {
    List<Expectation> expectations = new ArrayList<>();
    for (Node item : owner.items("expectations")) {
      SpecObject expectation = owner.child("an expectation", item).with(SpecKeys.EXPECTATION);
      Optional<Text> name = expectation.require("name");
      Optional<Text> condition = expectation.require("expect").map(expectation::checkNotFolded);
      Expectation.Action action =
          switch (expectation.choice("on_violation", SpecKeys.VIOLATIONS).orElse("keep")) {
            case "drop_row" -> Expectation.Action.DROP;
            case "fail_update" -> Expectation.Action.FAIL;
            default -> Expectation.Action.KEEP;
          };
      if (name.isPresent() && condition.isPresent()) {
        expectations.add(new Expectation(name.get(), condition.get(), action));
      }
    }
    return expectations;
  }

  static Optional<FlowDefinition.Form> autoCdc(SpecObject cdc) {
    boolean keepsHistory = cdc.choice("scd_type", SpecKeys.SCD_TYPES).equals(Optional.of("2"));
    FlowDefinition.ColumnChoice tracked = choice(cdc, "track_history_on", "track_history_except");
    if (!keepsHistory && !tracked.equals(FlowDefinition.ColumnChoice.ALL)) {
      cdc.report(tracked.names().get(0).place(), "SCD type 1 keeps no history", "add scd_type: 2");
    }
    List<Text> keys = cdc.names("keys");
    List<Text> sequence = cdc.names("sequence_by").stream().map(cdc::checkNotFolded).toList();
    if (keys.isEmpty() || sequence.isEmpty()) {
      cdc.report(cdc.place(), "'auto_cdc' needs 'keys' and 'sequence_by'", null);
      return Optional.empty();
    }
    return Optional.of(
        new FlowDefinition.AutoCdc(
            keys,
            cdc.isTrue("ignore_null_updates"),
            cdc.sql("apply_as_delete_when"),
            new Text(
                sequence.stream().map(Text::value).collect(Collectors.joining(", ")),
                sequence.get(0).place()),
            choice(cdc, "columns", "columns_except"),
            Optional.of(tracked).filter(unused -> keepsHistory)));
  }

  private static FlowDefinition.ColumnChoice choice(SpecObject cdc, String only, String except) {
    List<Text> named = cdc.names(only);
    List<Text> left = cdc.names(except);
    if (!named.isEmpty() && !left.isEmpty()) {
      cdc.report(
          left.get(0).place(),
          "'" + only + "' does not go with '" + except + "'",
          "remove one of them");
    }
    return new FlowDefinition.ColumnChoice(named.isEmpty() ? left : named, named.isEmpty());
  }
}
