package dev.outfall.engine.fault;

import dev.outfall.api.sink.FlowId;
import java.io.Serializable;

/** Hears of each step, on the driver or in a task. Tests throw from it to inject a fault. */
@FunctionalInterface
public interface StepObserver extends Serializable {
  StepObserver NONE = (step, flow) -> {};

  void reached(Step step, FlowId flow);
}
