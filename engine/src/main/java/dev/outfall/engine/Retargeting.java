package dev.outfall.engine;

import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.run.EarlierRows;
import dev.outfall.api.run.TargetChange;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.delivery.Receipts;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Records;
import dev.outfall.engine.verify.Verifier;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Carries out the choices for sinks whose targets have changed. It removes nothing from the old
 * target or the new.
 */
record Retargeting(Engine engine, Map<String, TargetChange> choices, Consumer<String> warnings) {
  /**
   * Moves the sinks that continue, which can be repeated after a crash.
   *
   * @return the full refresh of those that backfill
   */
  Reset carryOut() throws IOException {
    Plan plan = engine.validate();
    Map<PlannedSink, TargetChange> chosen = new LinkedHashMap<>();
    choices.forEach((name, choice) -> chosen.put(sink(plan, name, choice), choice));
    Map<String, EarlierRows> backfilling = new TreeMap<>();
    for (Map.Entry<PlannedSink, TargetChange> choice : chosen.entrySet()) {
      PlannedSink planned = choice.getKey();
      Map<FlowFolder, Cursor> moved = moved(planned, plan.name());
      if (moved.isEmpty()) {
        warnings.accept(
            planned.factory().subject()
                + ": its target has not changed, so --on-change does nothing");
      } else if (choice.getValue() == TargetChange.BACKFILL) {
        backfilling.put(planned.factory().key(), EarlierRows.KEEP);
        warnOfDropped(planned);
      } else {
        if (planned.factory().mode() == Mode.OVERWRITE) {
          warnings.accept(
              planned.factory().subject()
                  + ": the new target gets the result only when that next changes; "
                  + "--full-refresh "
                  + planned.factory().name()
                  + " writes it now");
        }
        for (Map.Entry<FlowFolder, Cursor> flow : moved.entrySet()) {
          flow.getKey().cursor().replace(Records.encode(flow.getValue()));
        }
      }
    }
    return new Reset(List.copyOf(backfilling.keySet()), backfilling);
  }

  private void warnOfDropped(PlannedSink planned) throws IOException {
    long rows = 0;
    for (Outbox outbox : Outbox.open(engine.storage().flows(planned.factory().key()))) {
      rows += outbox.backlog().rows() + LetterFile.count(LetterFile.standing(outbox.folder()));
    }
    if (rows > 0) {
      warnings.accept(
          planned.factory().subject()
              + ": a backfill starts it again, so its "
              + rows
              + " pending rows and dead letters come back only if its input still has them");
    }
  }

  private static PlannedSink sink(Plan plan, String name, TargetChange choice) {
    PlannedSink sink =
        plan.sinks().stream()
            .filter(planned -> planned.factory().key().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "--on-change names '" + name + "', which is no sink",
                        Spelling.hint(
                            name,
                            plan.sinks().stream()
                                .map(planned -> planned.factory().name())
                                .toList())));
    if (choice == TargetChange.BACKFILL && sink.factory().skipsSnapshot()) {
      throw new RefusedException(
          sink.factory().subject() + " cannot backfill with snapshot = false",
          "remove that option, or choose continue");
    }
    return sink;
  }

  /** Returns the cursors with which a sink's flows would continue, if its target has changed. */
  private Map<FlowFolder, Cursor> moved(PlannedSink planned, String pipeline) {
    Map<FlowFolder, Cursor> moved = new LinkedHashMap<>();
    try (Sink sink = planned.factory().create(planned.columns())) {
      for (Outbox outbox : Outbox.open(engine.storage().flows(planned.factory().key()))) {
        FlowId id = outbox.folder().id(pipeline);
        sink.fence(id);
        Map<Integer, Receipt> found = new TreeMap<>(sink.receipts(id));
        Cursor cursor = outbox.cursor();
        if (Receipts.hasMoved(cursor, planned.terms(), found)) {
          // One that is ahead must still prove to be of a pending batch, or that batch would be
          // skipped.
          found
              .values()
              .removeIf(
                  receipt ->
                      receipt.batch() > cursor.batch()
                          && receipt.generation() == outbox.last().orElseThrow().generation());
          moved.put(
              outbox.folder(),
              cursor.movedTo(
                  planned.terms().target(),
                  found,
                  Verifier.holdsRows(engine.workspace().spark(), sink, planned.columns())));
        }
      }
      return moved;
    } catch (Exception e) {
      throw Failure.explain(planned.factory().subject(), e);
    }
  }
}
