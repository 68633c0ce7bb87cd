package dev.outfall.engine;

import dev.outfall.api.run.EarlierRows;
import dev.outfall.api.sink.Clearable;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Workspace;
import dev.outfall.engine.storage.Aliases;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.Records;
import dev.outfall.engine.storage.Storage;
import dev.outfall.engine.verify.Verifier;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * A full refresh that has been decided. It is stored first, and each of its steps can be repeated,
 * so a run that finds it finishes it.
 *
 * @param owners the sources, tables and sinks that start again
 * @param choices by sink, what becomes of earlier rows that its new batches would not replace
 */
record Reset(List<String> owners, Map<String, EarlierRows> choices) {
  static final Reset NONE = new Reset(List.of(), Map.of());

  static Reset unfinished(Storage storage) throws IOException {
    return Records.read(storage.fullRefresh(), Reset.class)
        .orElse(NONE)
        .renamed(storage.aliases()::declared);
  }

  private Reset renamed(UnaryOperator<String> name) {
    return new Reset(owners.stream().map(name).toList(), Aliases.renameKeys(choices, name));
  }

  void save(Storage storage) throws IOException {
    storage.fullRefresh().replace(Records.encode(renamed(storage.aliases()::stored)));
  }

  boolean covers(String name) {
    return owners.contains(Hidden.owner(name));
  }

  void carryOut(Engine engine) throws IOException {
    Storage storage = engine.storage();
    Plan plan = engine.plan(this::covers);
    Set<String> tables = new TreeSet<>(storage.tables());
    plan.tables().forEach(table -> tables.add(table.table().name()));
    for (String table : tables) {
      if (covers(table)) {
        storage.dropTable(table);
      }
    }
    for (String owner : owners) {
      storage.forgetColumns(owner);
    }
    for (PlannedSink sink : plan.sinks()) {
      if (covers(sink.factory().key())) {
        try {
          reset(sink, plan.name(), engine.workspace());
        } catch (Exception e) {
          throw Failure.explain(sink.factory().subject(), e);
        }
      }
    }
    storage.fullRefresh().delete();
  }

  /**
   * The new generation goes on from whatever receipts the destination holds, so a writer of the old
   * one is still found out.
   */
  private void reset(PlannedSink planned, String pipeline, Workspace workspace) throws Exception {
    Storage storage = workspace.storage();
    String name = planned.factory().key();
    Set<FlowFolder> flows = new LinkedHashSet<>(storage.flows(name));
    planned.flows().forEach(flow -> flows.add(storage.flow(name, flow.folder().flow())));
    try (Sink sink = planned.factory().create(planned.columns())) {
      for (FlowFolder flow : flows) {
        sink.fence(flow.id(pipeline));
      }
      if (choices.get(name) == EarlierRows.CLEAR && sink instanceof Clearable destination) {
        destination.clear();
      }
      for (FlowFolder flow : flows) {
        Cursor old = Outbox.cursor(flow);
        // A table that was renamed, or copied, has the rows without the receipts.
        boolean holdsRows =
            old.isForOtherThan(planned.terms().target())
                && Verifier.holdsRows(workspace.spark(), sink, planned.columns());
        Cursor next = next(planned, old, sink.receipts(flow.id(pipeline)), holdsRows);
        boolean hasLeft =
            planned.flows().stream()
                .noneMatch(current -> current.folder().flow().equals(flow.flow()));
        if (hasLeft
            && (next.start() == Cursor.Start.STALE || next.start() == Cursor.Start.NOTHING)) {
          flow.root().delete();
        } else {
          flow.cursor().replace(Records.encode(next));
          flow.forget();
        }
      }
    }
  }

  private Cursor next(
      PlannedSink sink, Cursor old, Map<Integer, Receipt> found, boolean holdsRows) {
    EarlierRows choice = choices.get(sink.factory().key());
    if (choice == EarlierRows.CLEAR) {
      return Cursor.anew(Cursor.Start.NOTHING, found);
    }
    boolean isEmpty =
        found.isEmpty()
            && !holdsRows
            && (!old.receipts().isEmpty() || !old.target().equals(sink.terms().target()));
    if (sink.factory().mode() == Mode.OVERWRITE
        || (sink.factory().mode() == Mode.UPSERT && choice == null)) {
      return Cursor.anew(Cursor.Start.STALE, found);
    } else if (sink.factory().mode() == Mode.UPSERT || old.isForOtherThan(sink.terms().target())) {
      return Cursor.anew(isEmpty ? Cursor.Start.NOTHING : Cursor.Start.UNCOUNTED, found);
    }
    return isEmpty
            || (old.standing() + old.unsealed() == 0
                && !old.isUnawareOf(found)
                && old.start() == Cursor.Start.NOTHING)
        ? Cursor.anew(Cursor.Start.NOTHING, found)
        : old.kept(found);
  }
}
