package dev.outfall.engine.flow;

import java.util.ArrayList;
import java.util.List;

/**
 * Refreshes the views in rounds, each after those that it reads. All of a round see the same
 * version of each table, so a view of a table and of another view of that table never mixes two
 * moments.
 */
public final class Refresher {
  private Refresher() {}

  /** Runs until all have ended. */
  public static void run(List<FlowRunner> views) throws InterruptedException {
    List<FlowRunner> active = views;
    while (!active.isEmpty()) {
      Round round = new Round();
      List<FlowRunner> remaining = new ArrayList<>();
      for (FlowRunner view : active) {
        if (view.takeTurn(round)) {
          remaining.add(view);
        }
      }
      active = remaining;
      Thread.sleep(active.isEmpty() ? 0 : Station.POLL.toMillis());
    }
  }
}
