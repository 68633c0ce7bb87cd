package dev.outfall.testkit;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.sink.FlowId;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.fault.StepObserver;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Something that happens at a step of sealing or delivery. Pass it to {@link TestPipeline#run}. */
public final class Fault implements StepObserver {
  /** Tasks get a copy of the observer, so what it does and has done is kept here. */
  private static final Map<UUID, State> STATES = new ConcurrentHashMap<>();

  private record State(AtomicInteger arrivals, Failure.Action action) {}

  private final UUID id = UUID.randomUUID();
  private final Step step;
  private final int arrival;

  private Fault(Step step, int arrival, Failure.Action action) {
    this.step = step;
    this.arrival = arrival;
    STATES.put(id, new State(new AtomicInteger(), action));
  }

  /** Runs an action when a step is reached for the nth time, counted from 1. */
  public static Fault at(Step step, int arrival, Failure.Action action) {
    return new Fault(step, arrival, action);
  }

  /** Ends the work at a step with no retry, so that the next run starts from what is stored. */
  public static Fault crash(Step step, int arrival) {
    return at(
        step,
        arrival,
        () -> {
          throw new AssertionError("injected crash at " + step);
        });
  }

  /**
   * Fails a step once, as a dropped connection would. At {@code AFTER_COMMIT} that is a lost reply.
   */
  public static Fault outage(Step step, int arrival) {
    return at(
        step,
        arrival,
        () -> {
          throw new IOException("injected outage at " + step);
        });
  }

  /** Lets another fault happen in the same run. */
  public StepObserver and(StepObserver other) {
    return (reached, flow) -> {
      reached(reached, flow);
      other.reached(reached, flow);
    };
  }

  /** Counts only the steps of one sink or table. */
  public StepObserver only(String sink) {
    return (reached, flow) -> {
      if (flow.sink().equals(sink)) {
        reached(reached, flow);
      }
    };
  }

  public boolean fired() {
    return requireNonNull(STATES.get(id)).arrivals().get() >= arrival;
  }

  @Override
  public void reached(Step reached, FlowId flow) {
    State state = requireNonNull(STATES.get(id));
    if (reached == step && state.arrivals().incrementAndGet() == arrival) {
      Failure.outside(state.action());
    }
  }
}
