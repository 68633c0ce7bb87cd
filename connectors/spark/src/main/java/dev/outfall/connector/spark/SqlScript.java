package dev.outfall.connector.spark;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Context;
import dev.outfall.api.connector.Location;
import dev.outfall.connector.spark.internal.ParsedStatement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The statements of a {@code foreach_batch} sink.
 *
 * @param setup those that create what is missing, and run before any batch
 * @param steps those that run for each batch
 * @param label names the tables that they write to
 */
record SqlScript(List<String> setup, List<Step> steps, String label) {
  /**
   * A statement, and the table that it writes to, if any.
   *
   * @param turn how many earlier ones write to that table. Unlike its place in the script, it
   *     outlasts edits to other tables' statements.
   */
  record Step(String sql, Optional<List<String>> table, long turn) {}

  static SqlScript parse(Context context, String script) {
    Map<String, String> labels = new HashMap<>();
    List<String> setup = new ArrayList<>();
    List<Step> steps = new ArrayList<>();
    for (String sql :
        SqlText.statements(
            script,
            written -> {
              Location location = context.locate(written);
              String path = new org.apache.hadoop.fs.Path(location.uri()).toString();
              labels.put(path, location.label());
              return path;
            })) {
      ParsedStatement statement = ParsedStatement.of(context.spark(), sql);
      if (statement.isSetup()) {
        setup.add(sql);
      } else {
        // Names match in any letter case, and paths do not.
        Optional<List<String>> table =
            statement
                .target()
                .map(
                    parts ->
                        parts.stream()
                            .map(
                                part ->
                                    labels.containsKey(part) ? part : part.toLowerCase(Locale.ROOT))
                            .toList());
        steps.add(
            new Step(
                sql,
                table,
                steps.stream().filter(earlier -> earlier.table().equals(table)).count()));
      }
    }
    List<List<String>> tables = tables(steps);
    if (tables.isEmpty()) {
      throw new RefusedException(
          "no statement in 'sql' writes to a table", "add a MERGE, INSERT, UPDATE or DELETE");
    }
    return new SqlScript(
        setup,
        steps,
        tables.stream()
            .map(name -> labels.getOrDefault(name.get(name.size() - 1), String.join(".", name)))
            .sorted()
            .collect(Collectors.joining(" and ")));
  }

  /**
   * Returns the tables that it writes to, in an order that does not depend on that of the
   * statements.
   */
  List<List<String>> tables() {
    return tables(steps);
  }

  private static List<List<String>> tables(List<Step> steps) {
    return steps.stream()
        .flatMap(step -> step.table().stream())
        .distinct()
        .sorted(Comparator.comparing(Object::toString))
        .toList();
  }
}
