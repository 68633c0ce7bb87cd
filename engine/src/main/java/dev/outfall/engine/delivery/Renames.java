package dev.outfall.engine.delivery;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.util.List;

/** A new name has no receipts, so it would send everything again to where the old name sent it. */
public final class Renames {
  private Renames() {}

  /** Notes that flows have left for good, once no flow is new enough to be one of them renamed. */
  public static void retire(Plan plan, List<FlowFolder> former) throws IOException {
    List<FlowFolder> current = plan.flows().stream().map(PlannedFlow::folder).toList();
    for (FlowFolder flow : current) {
      flow.retired().delete();
    }
    if (!former.isEmpty()
        && Outbox.open(current).stream().allMatch(outbox -> outbox.cursor().batch() >= 0)) {
      for (FlowFolder flow : former) {
        flow.retired().createIfAbsent(new byte[0]);
      }
    }
  }

  /** Refuses a flow that has delivered nothing yet, if it may be a former one under a new name. */
  static void check(PlannedFlow flow, SinkFactory factory, Sink sink, RunContext run)
      throws Exception {
    for (FlowFolder former : run.formerFlows()) {
      boolean sharesInput =
          former.record().stream()
              .flatMap(record -> record.inputs().stream())
              .anyMatch(
                  input ->
                      flow.recordedInputs().stream()
                          .anyMatch(own -> own.identity().equals(input.identity())));
      // Two spellings of one path look like two inputs, so only the user can rule a rename out.
      if (!sharesInput && former.retired().exists()) {
        continue;
      }
      // The sink still delivers what its own former flows have sealed.
      boolean sameSink = former.sink().equals(flow.folder().sink());
      if (sameSink
          ? Outbox.open(former).last().filter(last -> last.totalRows() > 0).isPresent()
          : !sink.receipts(former.id(run.pipeline())).isEmpty()) {
        String oldName = sameSink ? former.flow() : former.sink();
        throw new RefusedException(
            sink.terms().target()
                + " was given rows under the name '"
                + oldName
                + "', and '"
                + flow.name()
                + "' would start from the beginning",
            (sameSink ? "change the name back to '" : "add renamed_from = '")
                + oldName
                + "'; or, if these are other rows, keep both in the pipeline until the new one has"
                + " delivered; "
                + Receipts.startAgain(factory));
      }
    }
  }
}
