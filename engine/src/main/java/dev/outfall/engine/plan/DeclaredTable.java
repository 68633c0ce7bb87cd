package dev.outfall.engine.plan;

import dev.outfall.api.model.TableDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.table.TableLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** A streaming table or materialized view whose options and properties have been checked. */
record DeclaredTable(
    TableDefinition definition, Declared<SinkConnector> declared, CheckedOptions properties) {
  private static final Option<String> PROPERTY =
      Option.of("*", ValueType.ANY_TEXT, "A table's property.");

  static DeclaredTable check(TableDefinition table, Variables variables, Secrets secrets) {
    String subject = (table.viewQuery().isPresent() ? "view '" : "table '") + table.name() + "'";
    CheckedOptions options = new CheckedOptions(subject, table.name().place(), variables, secrets);
    options.check(table.options(), CommonOptions.OF_TABLES);
    CheckedOptions properties =
        new CheckedOptions(subject, table.name().place(), variables, secrets);
    properties.check(table.properties(), List.of(PROPERTY));
    return new DeclaredTable(
        table, new Declared<>(table.name(), subject, Optional.empty(), options), properties);
  }

  /** Reads its columns; gives nothing if there is a problem. */
  Optional<TableSpec> spec(Graph graph) {
    declared.checked().problems().forEach(graph::report);
    properties.problems().forEach(graph::report);
    if (CommonOptions.trigger(declared).realTime()) {
      return graph.refuse(
          definition.name(),
          declared.subject(),
          "a table is written in batches, and not in real time",
          "give its trigger as a duration, or remove it");
    }
    StructType columns =
        DeclaredColumns.read(
            graph.spark(), declared.subject(), definition.columns(), graph::report);
    Map<String, String> comments = new HashMap<>();
    definition
        .columns()
        .forEach(
            column ->
                column
                    .comment()
                    .ifPresent(comment -> comments.put(column.name().value(), comment)));
    TableLayout layout =
        new TableLayout(
            false,
            definition.partitionBy().stream().map(Text::value).toList(),
            definition.clusterBy().stream().map(Text::value).toList(),
            definition.comment().orElse(""),
            comments,
            properties.options().family(PROPERTY));
    return columns.size() < definition.columns().size()
        ? Optional.empty()
        : Optional.of(
            new TableSpec(definition.name(), declared, columns, definition.expectations(), layout));
  }
}
