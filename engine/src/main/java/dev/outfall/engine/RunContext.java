package dev.outfall.engine;

import dev.outfall.engine.fault.StepObserver;
import dev.outfall.engine.plan.Secrets;
import dev.outfall.engine.status.Board;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.spark.sql.SparkSession;

/**
 * What all the threads of a run share.
 *
 * @param pipeline the name under which destinations keep receipts
 * @param deliverySlots how many Spark task slots all deliveries together may hold
 * @param liveTasks how many each input of a real-time flow may hold
 * @param patience how long an outage may last; empty in a continuous run
 * @param formerFlows those that have run before and are no longer in the pipeline
 */
public record RunContext(
    String pipeline,
    SparkSession spark,
    Storage storage,
    Board board,
    Secrets secrets,
    Semaphore deliverySlots,
    int liveTasks,
    StepObserver observer,
    Optional<Duration> patience,
    Duration retention,
    List<FlowFolder> formerFlows) {
  public boolean continuous() {
    return patience.isEmpty();
  }
}
