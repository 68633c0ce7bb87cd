package dev.outfall.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
  private static final List<List<String>> ROWS =
      List.of(List.of("1", "a"), List.of("2", "b"), List.of("3", "c"));
  private static final List<Fault> FAULTS = Schedule.deal(2, 1, Target.ALL).faults();

  @Test
  void tellsLostRepeatedAndAlteredRowsApart() {
    List<List<String>> found =
        List.of(List.of("1", "a"), List.of("1", "a"), List.of("2", "x"), List.of("4", "d"));
    assertThat(Tally.of(ROWS, found)).isEqualTo(new Tally(3, 4, 1, 1, 2));
  }

  @Test
  void passesOnlyIfEveryFaultFiredEveryRowIsRightAndVerifyAgrees() {
    assertThat(passed(FAULTS, List.of(), ROWS, true)).isTrue();
    assertThat(passed(FAULTS.subList(0, 1), List.of(), ROWS, true)).isFalse();
    assertThat(passed(FAULTS, List.of("the last run ended with 70"), ROWS, true)).isFalse();
    assertThat(passed(FAULTS, List.of(), ROWS.subList(0, 2), true)).isFalse();
    assertThat(passed(FAULTS, List.of(), ROWS, false)).isFalse();
  }

  private static boolean passed(
      List<Fault> fired, List<String> problems, List<List<String>> found, boolean agrees) {
    Judge.Finding finding =
        new Judge.Finding("sink", "append", Tally.of(ROWS, found), "ok", agrees);
    return new Report(FAULTS, fired, problems, List.of(finding), Duration.ZERO).passed();
  }
}
