package dev.outfall.engine.status;

import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.ViewQuery;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a view refreshes.
 *
 * @param reason finishes the sentence "a refresh ..."
 */
public record RefreshWay(boolean incremental, String reason) {
  /**
   * Sums up the steps of one view. Applying changes is mentioned only where nothing else is done.
   */
  public static RefreshWay of(List<RefreshWay> steps) {
    List<String> reasons =
        steps.stream()
            .map(RefreshWay::reason)
            .filter(reason -> !reason.equals(ViewQuery.APPLIES))
            .distinct()
            .toList();
    return new RefreshWay(
        steps.stream().allMatch(RefreshWay::incremental),
        reasons.isEmpty() ? ViewQuery.APPLIES : String.join("; then ", reasons));
  }

  /** Returns how a table or sink is planned to refresh, unless no view feeds it. */
  public static Optional<RefreshWay> of(Plan plan, String owner) {
    List<RefreshWay> steps =
        plan.targets().stream()
            .filter(target -> target.factory().owner().equals(owner))
            .flatMap(target -> target.flows().stream())
            .flatMap(
                flow ->
                    flow.work() instanceof Work.Refresh view
                        ? Stream.of(
                            new RefreshWay(view.query().isIncremental(), view.query().describe()))
                        : Stream.empty())
            .toList();
    return steps.isEmpty() ? Optional.empty() : Optional.of(of(steps));
  }

  @Override
  public String toString() {
    return (incremental ? "incremental: " : "full: ") + reason;
  }
}
