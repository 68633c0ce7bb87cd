package dev.outfall.benchmarks.report;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** Prints a work's outcome. */
public final class Markdown {
  private Markdown() {}

  public static String of(Table table) {
    List<String> measures =
        table.series().stream().flatMap(one -> one.samples().keySet().stream()).distinct().toList();
    boolean compared = table.series().stream().anyMatch(one -> one.name().equals(Target.BASELINE));
    List<String> header = new ArrayList<>(List.of("Contender", "Guarantee"));
    for (String measure : measures) {
      header.addAll(compared ? List.of(measure, "Speed against tuned Spark") : List.of(measure));
    }
    header.add("Peak memory, MB");
    List<String> lines =
        new ArrayList<>(
            List.of("### " + table.title(), "", row(header), "|---".repeat(header.size()) + "|"));
    for (Series series : table.series()) {
      List<String> cells = new ArrayList<>(List.of(series.name(), series.guarantee()));
      for (String measure : measures) {
        cells.add(medianAndRange(series, measure));
        if (compared) {
          OptionalDouble ratio = table.ratio(measure, Target.BASELINE, series.name());
          cells.add(ratio.isPresent() ? number(ratio.getAsDouble()) + "x" : "");
        }
      }
      cells.add(
          series.peakBytes().isEmpty()
              ? ""
              : String.valueOf(Collections.max(series.peakBytes()) / 1_000_000));
      lines.add(row(cells));
    }
    lines.add("");
    table.targets().forEach(target -> lines.add(verdict(table, target)));
    table
        .series()
        .forEach(
            series ->
                series
                    .failures()
                    .forEach(failure -> lines.add("- FAILED, " + series.name() + ": " + failure)));
    return String.join("\n", lines) + "\n";
  }

  public static String number(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  private static String medianAndRange(Series series, String measure) {
    OptionalDouble median = series.median(measure);
    if (median.isEmpty()) {
      return series.failures().isEmpty() ? "" : "FAILED";
    }
    List<Double> samples = requireNonNull(series.samples().get(measure));
    return number(median.getAsDouble())
        + (samples.size() == 1
            ? ""
            : " (%s-%s)"
                .formatted(number(Collections.min(samples)), number(Collections.max(samples))));
  }

  private static String verdict(Table table, Target target) {
    OptionalDouble ratio = table.ratio(target.measure(), target.dividend(), target.divisor());
    String outcome =
        ratio.isEmpty()
            ? "not measured"
            : number(ratio.getAsDouble())
                + (target.isMetBy(ratio.getAsDouble()) ? ", met" : ", NOT MET");
    return "- Target (%s): %s / %s is %s %s: %s"
        .formatted(
            target.measure(),
            target.dividend(),
            target.divisor(),
            target.atLeast() ? "at least" : "at most",
            target.bound(),
            outcome);
  }

  private static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |";
  }
}
