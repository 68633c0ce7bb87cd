package dev.outfall.engine.flow;

import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.table.PipelineTable;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Tells flows when the tables that they read have caught up, which is what orders a run. */
public final class Readiness {
  private final Set<String> catchingUp;
  private final Set<FlowFolder> awaited = ConcurrentHashMap.newKeySet();
  private final Set<String> failed = ConcurrentHashMap.newKeySet();

  /** The tables and sinks whose dead letters a bounded run waits for, before it reads any. */
  private final Set<String> rejecting = ConcurrentHashMap.newKeySet();

  public Readiness(Plan plan, boolean continuous) {
    if (!continuous) {
      plan.targets().forEach(target -> rejecting.add(target.factory().key()));
      plan.fedByDeadLetters().forEach(flow -> rejecting.remove(flow.sink()));
    }
    plan.tables()
        .forEach(table -> table.writer().flows().forEach(flow -> awaited.add(flow.folder())));
    catchingUp =
        !continuous
            ? plan.targets().stream()
                .map(target -> target.factory().key())
                .collect(Collectors.toSet())
            : plan.withUpstream(
                plan.flows().stream()
                    .filter(Readiness::needsWholeTables)
                    .flatMap(flow -> flow.tables().stream())
                    .map(PipelineTable::name)
                    .toList());
  }

  /**
   * A join with a table, or a backfill from one, is not done again when more rows come. And the
   * first result of a view, or for a sink, should not be that of tables which are still being
   * filled.
   */
  private static boolean needsWholeTables(PlannedFlow flow) {
    return flow.work() instanceof Work.Stream || !flow.resumes();
  }

  /** Tells whether a flow must first process all the input that is there. */
  boolean catchesUp(PlannedFlow flow) {
    return catchingUp.contains(flow.folder().sink());
  }

  void reached(PlannedFlow flow) {
    awaited.remove(flow.folder());
  }

  /**
   * Hears that a flow will do no more. If it has not caught up, nothing that reads its table
   * starts.
   */
  public void ended(PlannedFlow flow) {
    if (awaited.contains(flow.folder())) {
      failed.add(flow.folder().sink());
    }
  }

  /** Hears that nothing more will be delivered to a table or sink. */
  public void finished(PlannedSink target) {
    rejecting.remove(target.factory().key());
  }

  boolean mayStart(PlannedFlow flow) {
    List<String> upstream = flow.upstream();
    return awaited.stream().noneMatch(other -> upstream.contains(other.sink()))
        && (rejecting.isEmpty() || !flow.readsDeadLetters());
  }

  boolean cannotStart(PlannedFlow flow) {
    return !Collections.disjoint(flow.upstream(), failed);
  }
}
