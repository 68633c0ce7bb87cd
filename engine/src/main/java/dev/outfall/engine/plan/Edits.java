package dev.outfall.engine.plan;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.Kind;
import dev.outfall.api.sink.Mode;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.storage.Records;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Refuses the edits after which a flow could not go on from what it has stored. */
final class Edits {

  private Edits() {}

  /**
   * Compares a flow with the storage.
   *
   * @throws RefusedException if going on would give wrong rows
   */
  static void check(PlannedFlow flow, SinkFactory sink) throws IOException {
    String remedy = "undo the change, or " + startAgain(sink);
    if (flow.resumes()) {
      FlowRecord stored =
          flow.folder()
              .record()
              .orElseThrow(() -> Records.damaged(flow.folder().root(), "flow.json is missing"));
      FlowRecord planned = flow.record(stored.generation(), stored.realTime());
      checkQuery(stored, planned, remedy);
      if (stored.stateFeeders() != planned.stateFeeders()
          && flow.owesReplay(Outbox.open(flow.folder()))) {
        throw new RefusedException(
            "its last batch was interrupted, and the edited query would rebuild another state from"
                + " it",
            "run the pipeline once as it was, and then make the edit");
      }
    }
    Optional<Output> sealed = sink.sealedOutput();
    if (sealed.isPresent() && !describe(sealed.get()).equals(describe(flow.output()))) {
      throw new RefusedException(
          "its rows so far are for "
              + describe(sealed.get())
              + ", and not for "
              + describe(flow.output()),
          remedy);
    }
  }

  /** A destination may keep a nested key as text, which a new field would change for every row. */
  static void checkKey(PlannedFlow flow, SinkFactory sink, StructType sealed, StructType columns) {
    for (String name : flow.output().key()) {
      DataType now = columns.apply(name).dataType();
      if (flow.output().mode() == Mode.UPSERT
          && Kind.of(now).isNested()
          && Columns.find(sealed, name).filter(then -> !then.dataType().equals(now)).isPresent()) {
        throw new RefusedException(
            "its key column '" + name + "' has become " + now.sql(),
            "undo the change, or " + startAgain(sink));
      }
    }
  }

  static String startAgain(SinkFactory sink) {
    return "start again with --full-refresh " + sink.name();
  }

  private static void checkQuery(FlowRecord stored, FlowRecord planned, String remedy) {
    if (!stored.kind().equals(planned.kind())) {
      throw new RefusedException(
          "it has been fed by " + stored.kind() + ", and cannot go on with " + planned.kind(),
          remedy);
    }
    if (!stored.inputs().equals(planned.inputs())) {
      throw new RefusedException(
          "it has been reading "
              + describe(stored.inputs())
              + ", and cannot go on with "
              + describe(planned.inputs()),
          remedy);
    }
    if (!stored.statefulOperators().equals(planned.statefulOperators())) {
      throw new RefusedException(
          "its stored state is for "
              + stored.statefulOperators()
              + ", and does not fit "
              + planned.statefulOperators(),
          remedy);
    }
    if (stored.output().outputMode() != planned.output().outputMode()) {
      throw new RefusedException(
          "its stored state is for output mode "
              + stored.output().outputMode()
              + ", and does not fit "
              + planned.output().outputMode(),
          remedy);
    }
  }

  private static String describe(Output output) {
    return "type '"
        + output.mode()
        + (output.key().isEmpty()
            ? "' with no key"
            : "' with the key " + String.join(", ", output.key()));
  }

  private static String describe(List<FlowRecord.Input> inputs) {
    return inputs.stream()
        .map(input -> "'" + Hidden.owner(input.source()) + "' (" + input.identity() + ")")
        .collect(Collectors.joining(" and "));
  }
}
