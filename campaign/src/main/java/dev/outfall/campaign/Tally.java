package dev.outfall.campaign;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How the rows that were found differ from those expected. A row's first value is its key.
 *
 * @param lost keys that have no row
 * @param repeated rows beyond the first of their key
 * @param altered keys whose rows all have other values, or that should have none
 */
record Tally(long expected, long found, long lost, long repeated, long altered) {
  static Tally of(List<List<String>> expected, List<List<String>> found) {
    Set<List<String>> right = Set.copyOf(expected);
    Map<String, List<List<String>>> byKey =
        found.stream().collect(Collectors.groupingBy(row -> row.get(0)));
    return new Tally(
        expected.size(),
        found.size(),
        expected.stream().filter(row -> !byKey.containsKey(row.get(0))).count(),
        (long) found.size() - byKey.size(),
        byKey.values().stream()
            .filter(copies -> copies.stream().noneMatch(right::contains))
            .count());
  }

  boolean isClean() {
    return lost + repeated + altered == 0;
  }
}
