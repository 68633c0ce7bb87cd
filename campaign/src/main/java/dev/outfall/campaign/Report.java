package dev.outfall.campaign;

import dev.outfall.formats.encode.TextTable;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a campaign went.
 *
 * @param problems what kept a fault from firing, and each process that ended as it should not
 */
record Report(
    List<Fault> dealt,
    List<Fault> fired,
    List<String> problems,
    List<Judge.Finding> findings,
    Duration took) {
  boolean passed() {
    return fired.size() == dealt.size()
        && problems.isEmpty()
        && findings.stream().allMatch(finding -> finding.tally().isClean() && finding.agrees());
  }

  long total(ToLongFunction<Tally> count) {
    return findings.stream().map(Judge.Finding::tally).mapToLong(count).sum();
  }

  String text() {
    TextTable faults = new TextTable(List.of("fault", "dealt", "fired")).alignRight(1, 2);
    dealt.stream()
        .map(Fault::kind)
        .distinct()
        .sorted()
        .forEach(kind -> faults.add(cells(kind, count(dealt, kind), count(fired, kind))));
    TextTable sinks =
        new TextTable(
                List.of(
                    "sink", "type", "expected", "found", "lost", "repeated", "altered", "verify"))
            .alignRight(2, 3, 4, 5, 6);
    for (Judge.Finding finding : findings) {
      Tally tally = finding.tally();
      sinks.add(
          cells(
              finding.name(),
              finding.type(),
              tally.expected(),
              tally.found(),
              tally.lost(),
              tally.repeated(),
              tally.altered(),
              finding.verdict() + (finding.agrees() ? "" : " (disagrees)")));
    }
    return TextTable.stack(faults, sinks)
        + problems.stream().map(problem -> "\nProblem: " + problem).collect(Collectors.joining())
        + "\n%s: %s of %s faults fired in %s s. Of %s rows, %s were lost, %s repeated and %s altered."
            .formatted(
                passed() ? "PASSED" : "FAILED",
                fired.size(),
                dealt.size(),
                took.toSeconds(),
                total(Tally::expected),
                total(Tally::lost),
                total(Tally::repeated),
                total(Tally::altered));
  }

  private static long count(List<Fault> faults, Fault.Kind kind) {
    return faults.stream().filter(fault -> fault.kind() == kind).count();
  }

  private static List<String> cells(Object... values) {
    return Stream.of(values).map(String::valueOf).toList();
  }
}
