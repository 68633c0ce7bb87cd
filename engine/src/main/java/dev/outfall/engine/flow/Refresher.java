package dev.outfall.engine.flow;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * Refreshes the views in rounds, each after those that it reads. All of a round see the same
 * version of each table, so a view of a table and of another view of that table never mixes two
 * moments.
 */
public final class Refresher {
  /**
   * What came of one step's turn. Of a view's steps, the one that comes first here speaks for the
   * view.
   */
  enum Turn {
    NOT_READY,
    REFRESHED,
    UNCHANGED
  }

  private Refresher() {}

  /** Runs until all have ended. */
  public static void run(List<FlowRunner> steps) throws InterruptedException {
    List<FlowRunner> active = new ArrayList<>(steps);
    // A view's steps share one trigger, so that none is left behind the others.
    Map<String, Instant> next = new HashMap<>();
    while (!active.isEmpty()) {
      Round round = new Round();
      Map<String, Turn> turns = new HashMap<>();
      for (FlowRunner step : active) {
        String view = step.target().owner();
        if (!step.hasEnded() && !round.start().isBefore(next.getOrDefault(view, Instant.MIN))) {
          turns.merge(view, step.takeTurn(round), BinaryOperator.minBy(Comparator.naturalOrder()));
        }
      }
      active.removeIf(FlowRunner::hasEnded);
      active.stream()
          .map(FlowRunner::target)
          .filter(view -> turns.get(view.owner()) == Turn.REFRESHED)
          .forEach(view -> next.put(view.owner(), round.start().plus(view.trigger().interval())));
      Thread.sleep(active.isEmpty() ? 0 : Station.POLL.toMillis());
    }
  }
}
