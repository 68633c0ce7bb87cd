package dev.outfall.engine.drill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.drill.Schedule.Hold;
import dev.outfall.engine.drill.Schedule.Target;
import dev.outfall.engine.fault.Step;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final List<Target> ONE_BATCH = List.of(new Target("sink", 1));

  @Test
  void oneBatchPassesEveryKillInOrderAndEachFinalStepOnce() {
    for (long seed = 0; seed < 50; seed++) {
      List<Hold> holds =
          Schedule.of(8, seed, List.of(), ONE_BATCH).stream().flatMap(List::stream).toList();

      assertThat(holds).hasSize(8).allMatch(hold -> hold.arrival() == 1);
      assertThat(holds.stream().map(Hold::step))
          .isSorted()
          .containsOnlyOnce(Step.AFTER_MANIFEST, Step.AFTER_COMMIT);
    }
  }

  @Test
  void killsTogetherNeedNoMoreBatchesThanThereAre() {
    for (long seed = 0; seed < 50; seed++) {
      assertThat(
              Schedule.of(5, seed, List.of(), List.of(new Target("sink", 40))).stream()
                  .mapToInt(holds -> holds.get(0).arrival())
                  .sum())
          .isBetween(5, 40);
    }
  }

  @Test
  void aTableIsKilledFirstWithoutWaitingForTheSinksBehindIt() {
    List<List<Hold>> kills = Schedule.of(3, 1, List.of(new Target("table", 1)), ONE_BATCH);

    assertThat(kills.get(0).stream().filter(Hold::awaited).map(Hold::target))
        .containsExactly("table");
    assertThat(kills.subList(1, 3))
        .containsExactly(
            List.of(new Hold("sink", Step.AFTER_MANIFEST, 1, true)),
            List.of(new Hold("sink", Step.AFTER_COMMIT, 1, true)));
  }

  @Test
  void theSeedChoosesTheSteps() {
    assertThat(Schedule.of(9, 1, List.of(), ONE_BATCH))
        .isEqualTo(Schedule.of(9, 1, List.of(), ONE_BATCH))
        .isNotEqualTo(Schedule.of(9, 2, List.of(), ONE_BATCH));
  }
}
