package dev.outfall.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class MarkdownTest {
  private final Series outfall = series("outfall", 9, 1, 2);
  private final Table table =
      new Table(
          "work",
          "Title",
          List.of(outfall, series("spark-tuned", 3, 5)),
          List.of(Target.timesFaster("s", 2), Target.timesFaster("s", 2.5)));

  private static Series series(String name, double... samples) {
    Series series = new Series(name, "once");
    Arrays.stream(samples).forEach(sample -> series.add("s", sample));
    series.peakBytes().add(7_000_000L);
    return series;
  }

  @Test
  void showsMediansRangesRatiosAndVerdicts() {
    assertThat(Markdown.of(table))
        .contains(
            "| outfall | once | 2.00 (1.00-9.00) | 2.00x | 7 |",
            "| spark-tuned | once | 4.00 (3.00-5.00) | 1.00x | 7 |",
            "at least 2.0: 2.00, met",
            "at least 2.5: 2.00, NOT MET");
  }

  @Test
  void aContenderThatFailedMeetsNoTarget() {
    outfall.failures().add("lost a row");
    assertThat(table.hasFailures()).isTrue();
    assertThat(Markdown.of(table))
        .contains("| outfall | once | FAILED |", "not measured", "lost a row")
        .doesNotContain(", met");
  }
}
