package dev.outfall.engine.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.outfall.api.sink.FlowId;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Lets the process that started this one hold it at a step, so that a kill or a cut connection
 * lands exactly there. The parent writes lines:
 *
 * <pre>
 * hold STEP N [SINK]   hold the thread that reaches the step for the nth time from now; * is any step
 * also STEP N [SINK]   the same, but keep the earlier holds
 * go                   let all go on, and forget the holds that were not reached
 * </pre>
 *
 * <p>A thread that is held says {@code held STEP SINK}. The other threads go on. This process halts
 * when the parent's end of the pipe closes, so none outlives its parent.
 */
public final class StepGate implements StepObserver {
  /** The system property that makes a run listen. */
  public static final String PROPERTY = "outfall.gate";

  /** How the line that reports a held thread starts. */
  public static final String HELD = "held ";

  private static final int ORPHANED = 137;

  private record Hold(
      String step,
      AtomicInteger arrivalsLeft,
      String sink,
      Consumer<String> report,
      CountDownLatch release) {}

  /** Tasks get a copy of the observer, so the holds belong to the process. */
  private static final AtomicReference<List<Hold>> HOLDS = new AtomicReference<>(List.of());

  private StepGate() {}

  /** Starts following the parent's orders. */
  public static StepGate listen(InputStream orders, Consumer<String> report) {
    Thread listener =
        new Thread(
            () -> {
              try {
                new BufferedReader(new InputStreamReader(orders, UTF_8))
                    .lines()
                    .forEach(line -> obey(line.split(" ", 4), report));
              } finally {
                Runtime.getRuntime().halt(ORPHANED);
              }
            },
            "outfall-gate");
    listener.setDaemon(true);
    listener.start();
    return new StepGate();
  }

  private static void obey(String[] order, Consumer<String> report) {
    List<Hold> former = requireNonNull(HOLDS.get());
    List<Hold> next = new ArrayList<>(order[0].equals("also") ? former : List.of());
    if (order[0].equals("hold") || order[0].equals("also")) {
      next.add(
          new Hold(
              order[1],
              new AtomicInteger(Integer.parseInt(order[2])),
              order.length > 3 ? order[3] : "",
              report,
              new CountDownLatch(1)));
    }
    HOLDS.set(next);
    former.stream()
        .filter(hold -> !next.contains(hold))
        .forEach(hold -> hold.release().countDown());
  }

  @Override
  public void reached(Step step, FlowId flow) {
    for (Hold hold : requireNonNull(HOLDS.get())) {
      if ((hold.step().equals("*") || hold.step().equals(step.name()))
          && (hold.sink().isEmpty() || hold.sink().equals(flow.sink()))
          && hold.arrivalsLeft().decrementAndGet() == 0) {
        hold.report().accept(HELD + step + " " + flow.sink());
        Failure.outside(hold.release()::await);
      }
    }
  }
}
