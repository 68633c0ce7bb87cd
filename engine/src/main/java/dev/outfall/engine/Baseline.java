package dev.outfall.engine;

import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedTable;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.table.PipelineTable;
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
        if (flow.resumes()) {
          continue;
        }
        // After a full refresh, a sink that replaces its rows must end equal to its input.
        if (!sink.factory().skipsSnapshot()
            || Outbox.cursor(flow.folder()).start() == Cursor.Start.STALE) {
          flow.folder().forgetStart();
        } else if (flow.folder()
            .start()
            .filter(start -> start.keySet().containsAll(flow.upstream()))
            .isEmpty()) {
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
                && target.flows().stream().allMatch(flow -> flow.work() instanceof Work.Refresh)
                && !isEmptySoFar(target));
  }

  /** Tells whether a view reads tables, and none that is not a view has been created. */
  private boolean isEmptySoFar(PlannedSink view) {
    Set<String> read = plan.withUpstream(List.of(view.factory().key()));
    List<PlannedTable> bases =
        plan.tables().stream()
            .filter(
                table ->
                    read.contains(table.table().name())
                        && !(table.writer().flows().get(0).work() instanceof Work.Refresh))
            .toList();
    return !bases.isEmpty()
        && bases.stream().allMatch(table -> table.table().latest().equals(PipelineTable.MISSING));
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
