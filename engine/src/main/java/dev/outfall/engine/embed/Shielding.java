package dev.outfall.engine.embed;

import dev.outfall.api.AlreadyRunningException;
import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.OutageException;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.plan.Secrets;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.SparkThrowable;

/**
 * Turns the engine's failures into exceptions that a caller may print. They have no cause, since
 * one may hold a secret.
 */
record Shielding(Secrets secrets) {
  interface Work<T> {
    T run() throws IOException, InterruptedException;
  }

  <T> T waiting(Work<T> work) throws InterruptedException {
    try {
      return work.run();
    } catch (InvalidPipelineException e) {
      throw new InvalidPipelineException(e.diagnostics().stream().map(this::hide).toList());
    } catch (AlreadyRunningException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw exception(List.of(e instanceof SparkThrowable ? Failure.ofQuery(e) : Failure.of(e)));
    }
  }

  <T> T call(Work<T> work) {
    try {
      return waiting(work);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OutageException("the thread was interrupted", null);
    }
  }

  /** Returns an exception of the gravest kind among some failures, with the messages of all. */
  RuntimeException exception(List<Failure> failures) {
    Failure gravest =
        failures.stream().max(Comparator.comparing(Failure::kind)).orElseThrow().map(secrets::hide);
    String message =
        secrets.hide(
            failures.stream()
                .map(
                    failure ->
                        failure.message()
                            + (failure.hint() == null ? "" : "\n  hint: " + failure.hint()))
                .collect(Collectors.joining("\n")));
    return switch (gravest.kind()) {
      case OUTAGE -> new OutageException(message, gravest.hint());
      case REFUSAL -> new RefusedException(message, gravest.hint());
      case BUG -> new IllegalStateException(message + "\n" + gravest.trace());
    };
  }

  private Diagnostic hide(Diagnostic problem) {
    Place place = problem.place();
    return new Diagnostic(
        new Place(place.file(), secrets.mask(place.text()), place.start(), place.end()),
        secrets.hide(problem.message()),
        problem.hint() == null ? null : secrets.hide(problem.hint()));
  }
}
