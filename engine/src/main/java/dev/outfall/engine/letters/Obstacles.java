package dev.outfall.engine.letters;

import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.api.source.Rereading;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.QueryShape;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.table.AutoCdc;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Says why some of a flow's dead letters cannot be tried again without harm. */
record Obstacles(Plan plan, PlannedFlow flow) {
  Optional<String> to(LetterFile.Heading letters) throws IOException {
    boolean areRecords = letters.stage() == LetterFile.Stage.SOURCE;
    if (flow.work() instanceof Work.Refresh || flow.work() instanceof Work.Snapshot) {
      return Optional.of(
          "they belong to a view or snapshot, which takes such rows by itself once it is mended");
    }
    Cursor cursor = Outbox.cursor(flow.folder());
    if (flow.output().mode() == Mode.UPSERT && cursor.unsealed() > 0) {
      return Optional.of(
          "rows went out in real time, so which keys have changed since is not known");
    }
    if (flow.output().mode() == Mode.DEBEZIUM
        && flow.work() instanceof Work.Stream
        && !flow.output().key().isEmpty()) {
      return Optional.of("an old change event would undo newer ones" + refresh(flow));
    }
    if (flow.output().mode() == Mode.UPSERT && sharesItsTarget()) {
      return Optional.of(
          "another sink writes there too, so which keys have changed since is not known");
    }
    Optional<String> own =
        areRecords
            ? toRecords(flow.inputs().get(letters.input()))
            : toRows(letters.stage(), cursor);
    return own.or(this::downstream);
  }

  private boolean sharesItsTarget() {
    PlannedSink own =
        plan.targets().stream()
            .filter(target -> target.factory().key().equals(flow.folder().sink()))
            .findFirst()
            .orElseThrow();
    return plan.sinks().stream()
        .anyMatch(
            other ->
                !other.factory().key().equals(own.factory().key())
                    && other.terms().target().equalsIgnoreCase(own.terms().target()));
  }

  private Optional<String> toRecords(PlannedSource source) {
    if (!(source.source() instanceof Rereading)) {
      return Optional.of("the source cannot decode a record again" + refresh(flow));
    }
    if (cdc().filter(AutoCdc::inOrder).isPresent()) {
      return Optional.of(
          "the change that is read last wins, so an old one would undo newer ones" + refresh(flow));
    }
    return deadline(flow);
  }

  private Optional<String> toRows(LetterFile.Stage stage, Cursor cursor) {
    if (cdc().isPresent()) {
      return Optional.of("a change with no key or no sequence has no place in the table");
    }
    return flow.output().mode() == Mode.OVERWRITE
            && (stage == LetterFile.Stage.EXPECTATION || cursor.firstStanding() > cursor.batch())
        ? Optional.of("the next result has them, if they pass then")
        : Optional.empty();
  }

  /** To a reader of a streaming table, a redriven row is the newest. */
  private Optional<String> downstream() {
    Set<String> tables = new HashSet<>(Set.of(flow.folder().sink()));
    for (PlannedFlow reader : plan.flows()) {
      if (reader.streamedTables().stream().map(PipelineTable::name).anyMatch(tables::contains)) {
        tables.add(reader.folder().sink());
        Optional<String> obstacle =
            reader.keepsLastRows()
                ? Optional.of(
                    reader.subject()
                        + " keeps each key's last row, so an old one would replace a newer one"
                        + refresh(flow))
                : deadline(reader);
        if (obstacle.isPresent()) {
          return obstacle;
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> deadline(PlannedFlow reader) {
    return reader.work() instanceof Work.Stream stream
            && reader.output().outputMode() != OutputMode.COMPLETE
            && new QueryShape(stream.query()).hasDeadline()
        ? Optional.of(
            reader.subject() + " would leave them out as behind its watermark" + refresh(flow))
        : Optional.empty();
  }

  private Optional<AutoCdc> cdc() {
    return flow.work() instanceof Work.Stream stream ? stream.cdc() : Optional.empty();
  }

  private static String refresh(PlannedFlow flow) {
    return "; run --full-refresh " + Hidden.owner(flow.folder().sink()) + " reads the input again";
  }
}
