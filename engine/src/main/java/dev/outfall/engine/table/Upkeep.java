package dev.outfall.engine.table;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.delivery.Courier;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Has a table compacted and vacuumed on its writer's thread, never past what a flow still needs.
 */
public final class Upkeep implements Courier.Keeper {
  private final PipelineTable table;
  private final List<PlannedFlow> readers;
  private final Map<FlowFolder, Outbox> outboxes;
  private final Duration retention;
  private long atStart = -1;

  /** Takes all the pipeline's flows, whether or not they are running. */
  public Upkeep(
      PipelineTable table,
      List<PlannedFlow> flows,
      Map<FlowFolder, Outbox> outboxes,
      Duration retention) {
    this.table = table;
    this.retention = retention;
    this.readers = flows.stream().filter(flow -> flow.upstream().contains(table.name())).toList();
    this.outboxes = outboxes;
  }

  @Override
  public void written() {
    table.written();
    atStart = atStart < 0 ? table.latest().number() : atStart;
  }

  @Override
  public void tidy() throws IOException {
    long needed = table.latest().number();
    for (PlannedFlow reader : readers) {
      needed = Math.min(needed, neededBy(reader, requireNonNull(outboxes.get(reader.folder()))));
    }
    table.stored().maintain(Math.max(0, needed), retention);
    table.written();
  }

  private long neededBy(PlannedFlow flow, Outbox outbox) throws IOException {
    // One that has yet to seal a batch of this table may be reading any version since the run
    // began.
    long first =
        flow.folder()
            .start()
            .map(start -> start.get(table.name()))
            .map(StoredTable.Version::number)
            .orElse(atStart);
    Optional<Manifest> last = outbox.last();
    long needed = Long.MAX_VALUE;
    if (flow.tables().contains(table) && readsItAgain(flow, outbox)) {
      needed =
          last.map(manifest -> manifest.tables().get(table.name()))
              .map(StoredTable.Version::number)
              .orElse(first);
    }
    for (int i = 0; i < flow.inputs().size(); i++) {
      if (flow.inputs().get(i).key().equals(table.name())) {
        Manifest.Input input =
            last.isEmpty() ? Manifest.Input.unread(table.name()) : last.get().inputs().get(i);
        String position = input.from() == null ? input.position() : input.from();
        needed =
            Math.min(
                needed,
                position == null || (input.from() == null && flow.folder().start().isPresent())
                    ? first
                    : table.stored().neededBy(position));
      }
    }
    return needed;
  }

  /** Tells whether a flow will come back to the version of its last batch. */
  private static boolean readsItAgain(PlannedFlow flow, Outbox outbox) throws IOException {
    if (flow.work() instanceof Work.Stream) {
      return flow.owesReplay(outbox);
    }
    return !(flow.work() instanceof Work.Backfill) || outbox.lastBatch() < 0;
  }
}
