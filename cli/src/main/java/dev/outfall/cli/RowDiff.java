package dev.outfall.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outfall.formats.encode.TextTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * How the rows of a table, view or sink differ from the expected ones. Their order does not count,
 * and how often each is there does.
 */
record RowDiff(
    String name,
    boolean ok,
    List<String> columns,
    int expected,
    int found,
    List<JsonNode> missing,
    List<JsonNode> unexpected) {
  private static final int MOST_SHOWN = 20;

  static RowDiff between(
      String name, List<String> columns, List<JsonNode> expected, List<JsonNode> found) {
    List<JsonNode> missing = without(expected, found);
    List<JsonNode> unexpected =
        without(found, expected).stream().sorted(Comparator.comparing(JsonNode::toString)).toList();
    return new RowDiff(
        name,
        missing.isEmpty() && unexpected.isEmpty(),
        columns,
        expected.size(),
        found.size(),
        missing,
        unexpected);
  }

  private static List<JsonNode> without(List<JsonNode> rows, List<JsonNode> others) {
    Map<JsonNode, Integer> unmatched = new HashMap<>();
    others.forEach(row -> unmatched.merge(row, 1, Integer::sum));
    return rows.stream().filter(row -> unmatched.merge(row, -1, Integer::sum) < 0).toList();
  }

  /**
   * Shows each missing row above the unexpected one that is most like it, and marks where the two
   * differ.
   */
  String render() {
    if (ok) {
      return TextTable.escape(name)
          + ": "
          + found
          + (found == 1 ? " row" : " rows")
          + ", as expected\n";
    }
    TextTable table = new TextTable(Stream.concat(Stream.of(""), columns.stream()).toList());
    List<JsonNode> unpaired = new ArrayList<>(unexpected);
    int hidden = Math.max(0, missing.size() - MOST_SHOWN);
    for (JsonNode row : missing.subList(0, missing.size() - hidden)) {
      table.add(line("-", column -> row.path(column).toString()));
      unpaired.stream()
          .filter(other -> 2 * agreeing(row, other) >= columns.size())
          .max(Comparator.comparingLong(other -> agreeing(row, other)))
          .ifPresent(
              other -> {
                unpaired.remove(other);
                table.add(line("+", column -> other.path(column).toString()));
                table.add(
                    line(
                        "",
                        column ->
                            row.path(column).equals(other.path(column))
                                ? ""
                                : "^".repeat(other.path(column).toString().length())));
              });
    }
    unpaired.stream()
        .limit(MOST_SHOWN)
        .forEach(row -> table.add(line("+", column -> row.path(column).toString())));
    hidden += Math.max(0, unpaired.size() - MOST_SHOWN);
    return TextTable.escape(name)
        + ": "
        + missing.size()
        + " missing (-), "
        + unexpected.size()
        + " unexpected (+); expected "
        + expected
        + ", found "
        + found
        + "\n"
        + table.plain().indent(2)
        + (hidden == 0 ? "" : "  and " + hidden + " more, which --json lists\n");
  }

  private long agreeing(JsonNode one, JsonNode other) {
    return columns.stream().filter(column -> one.path(column).equals(other.path(column))).count();
  }

  private List<String> line(String sign, UnaryOperator<String> cell) {
    return Stream.concat(Stream.of(sign), columns.stream().map(cell)).toList();
  }
}
