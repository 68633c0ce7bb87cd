package dev.outfall.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.fault.Failure;
import java.util.List;

/**
 * How a test's run ended.
 *
 * @param console what console sinks printed
 */
public record Outcome(List<Failure> failures, List<String> warnings, String console) {
  /** Fails the test, with the stack traces, unless the run went well. */
  public Outcome succeeded() {
    assertThat(failures).as("failures of the run").isEmpty();
    return this;
  }

  /** Returns the message and hint of the run's one failure, which must be of this kind. */
  public String failed(Failure.Kind kind) {
    assertThat(failures)
        .as("failures of the run")
        .singleElement()
        .matches(failure -> failure.kind() == kind, "is a " + kind);
    Failure failure = failures.get(0);
    return failure.message() + (failure.hint() == null ? "" : "\n  hint: " + failure.hint());
  }

  /** Returns what the user is told of a refusal, whether it came from planning or from running. */
  public String refused() {
    return failed(Failure.Kind.REFUSAL);
  }
}
