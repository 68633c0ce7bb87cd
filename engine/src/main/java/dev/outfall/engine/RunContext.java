package dev.outfall.engine;

import dev.outfall.engine.fault.StepObserver;
import dev.outfall.engine.letters.Redrive;
import dev.outfall.engine.plan.Declarations;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.Secrets;
import dev.outfall.engine.plan.Workspace;
import dev.outfall.engine.spark.EmbeddedSpark;
import dev.outfall.engine.status.Board;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Lease;
import dev.outfall.engine.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.spark.sql.SparkSession;

/**
 * What all the threads of a run share.
 *
 * @param plan the whole of it, even while only a part is carried out
 * @param deliverySlots how many Spark task slots all deliveries together may hold
 * @param patience how long an outage may last; empty in a continuous run
 * @param formerFlows those that have run before and are no longer in the pipeline
 * @param redrive what the flows do before they read new input
 */
public record RunContext(
    Plan plan,
    SparkSession spark,
    Storage storage,
    Board board,
    Secrets secrets,
    Semaphore deliverySlots,
    StepObserver observer,
    Optional<Duration> patience,
    Duration retention,
    Duration tableRetention,
    List<FlowFolder> formerFlows,
    Optional<Redrive> redrive) {
  static RunContext of(
      Plan plan,
      Workspace workspace,
      Board board,
      StepObserver observer,
      Optional<Duration> patience,
      List<FlowFolder> formerFlows,
      Optional<Redrive> redrive) {
    Declarations declared = workspace.declarations();
    Lease.claim(workspace.storage().root()).forEach(workspace.spark().conf()::set);
    return new RunContext(
        plan,
        workspace.spark(),
        workspace.storage(),
        board,
        declared.secrets(),
        new Semaphore(EmbeddedSpark.deliverySlots(workspace.spark())),
        observer,
        patience,
        declared.retention(),
        declared.tableRetention(),
        formerFlows,
        redrive);
  }

  /** Returns the name under which destinations keep receipts. */
  public String pipeline() {
    return plan.name();
  }

  public boolean continuous() {
    return patience.isEmpty();
  }
}
