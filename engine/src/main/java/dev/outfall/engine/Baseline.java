package dev.outfall.engine;

import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Notes where new sinks with {@code snapshot = false} start, before the run adds anything to their
 * tables.
 *
 * @param flows those that have no such note yet
 */
record Baseline(Plan plan, List<PlannedFlow> flows) {
  static Baseline of(Plan plan) throws IOException {
    List<PlannedFlow> flows = new ArrayList<>();
    for (PlannedSink sink : plan.sinks()) {
      for (PlannedFlow flow : sink.flows()) {
        // After a full refresh, a sink that replaces its rows must end equal to its input.
        if (sink.factory().skipsSnapshot()
            && !flow.resumes()
            && flow.folder().start().isEmpty()
            && Outbox.cursor(flow.folder()).start() != Cursor.Start.STALE) {
          flows.add(flow);
        }
      }
    }
    return new Baseline(plan, flows);
  }

  boolean isDue() {
    return !flows.isEmpty();
  }

  /** Returns the views that they read, which must first show what the tables already hold. */
  Plan views() {
    Set<String> read =
        plan.withUpstream(flows.stream().flatMap(flow -> flow.upstream().stream()).toList());
    return plan.only(
        target ->
            read.contains(target.factory().key())
                && target.flows().stream().allMatch(flow -> flow.work() instanceof Work.Refresh));
  }

  void save() throws IOException {
    for (PlannedFlow flow : flows) {
      flow.folder()
          .saveStart(
              flow.upstream().stream()
                  .collect(
                      Collectors.toMap(
                          name -> name, name -> plan.table(name).orElseThrow().latest())));
    }
  }
}
