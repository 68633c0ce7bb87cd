package dev.outfall.engine;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Planner;
import dev.outfall.engine.storage.Hidden;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What a run would do with each table and sink.
 *
 * @param plan as it would be after any full refresh that is needed
 * @param unfit the tables and sinks that cannot go on, and all that reads them
 * @param problems why they cannot
 */
public record Outlook(Plan plan, Set<String> unfit, List<Diagnostic> problems) {
  /** How a table or sink starts. */
  public enum Start {
    RESUMES,
    BACKFILLS,
    /** Unless the new one holds the same receipts, a run needs {@code --on-change}. */
    TARGET_CHANGED,
    NEEDS_REFRESH;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * Plans a pipeline, writing nothing.
   *
   * @throws InvalidPipelineException if it has a problem that no full refresh would mend
   */
  static Outlook of(Engine engine) throws IOException {
    Reset reset = Reset.unfinished(engine.storage());
    Planner planner = engine.planner(reset::covers);
    try {
      return new Outlook(planner.plan(), Set.of(), List.of());
    } catch (InvalidPipelineException refusal) {
      if (planner.unfit().isEmpty()) {
        throw refusal;
      }
      try {
        Set<String> unfit =
            engine
                .plan(
                    name ->
                        engine.pipeline().sources().stream()
                            .noneMatch(source -> source.name().key().equals(name)))
                .withDownstream(planner.unfit());
        return new Outlook(
            engine.plan(name -> reset.covers(name) || unfit.contains(Hidden.owner(name))),
            unfit,
            refusal.diagnostics());
      } catch (InvalidPipelineException others) {
        throw refusal;
      }
    }
  }

  public Start start(PlannedSink target) {
    if (unfit.contains(target.factory().owner())) {
      return Start.NEEDS_REFRESH;
    }
    try {
      for (PlannedFlow flow : target.flows()) {
        if (!target.factory().isTable()
            && Outbox.cursor(flow.folder()).isForOtherThan(target.terms().target())) {
          return Start.TARGET_CHANGED;
        }
      }
    } catch (IOException e) {
      throw Failure.unchecked(e);
    }
    return target.flows().stream().anyMatch(PlannedFlow::resumes) ? Start.RESUMES : Start.BACKFILLS;
  }
}
