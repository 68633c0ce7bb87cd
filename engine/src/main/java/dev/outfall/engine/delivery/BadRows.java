package dev.outfall.engine.delivery;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.Mode;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.outbox.Amendment;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.outbox.KeyColumns;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Secrets;
import dev.outfall.engine.plan.SinkFactory;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What one sink does with a row that its destination will never take.
 *
 * @param sink the sink's name as it was declared
 * @param key the columns in which a null makes a row bad
 * @param isTable whether it is one of the pipeline's own tables, which has no {@code on_error}
 */
public record BadRows(
    String sink,
    boolean keepsDeadLetters,
    List<String> key,
    Mode mode,
    boolean isTable,
    Secrets secrets)
    implements Serializable {

  public static BadRows of(PlannedSink sink, RunContext run) {
    SinkFactory factory = sink.factory();
    return new BadRows(
        factory.name(),
        factory.keepsDeadLetters(),
        factory.keyColumns(),
        factory.mode(),
        factory.isTable(),
        run.secrets());
  }

  /** Returns what is done in a batch. A row that is only tried again never stops its sink. */
  BadRows in(Manifest manifest) {
    return new BadRows(
        sink,
        keepsDeadLetters
            || manifest.is(Amendment.Purpose.REDRIVE)
            || manifest.is(Amendment.Purpose.REPAIR),
        key,
        mode,
        isTable,
        secrets);
  }

  KeyColumns keyIn(StructType columns) {
    return new KeyColumns(columns, key, mode == Mode.DEBEZIUM);
  }

  static String nullKey(String column) {
    return "its key column '" + column + "' is null";
  }

  /**
   * Returns the letter to keep.
   *
   * @param record the row as JSON
   * @throws RefusedException if the sink keeps none
   */
  DeadLetter letter(
      String record, byte[] encoded, String reason, DeadLetter.@Nullable ShardRow row) {
    if (!keepsDeadLetters) {
      throw new RefusedException(
          (isTable ? "the table" : "the destination")
              + " will not take the row "
              + DeadLetter.quote(record)
              + ": "
              + reason,
          isTable
              ? "mend the value in the query, and run with --full-refresh " + sink
              : "the batch is kept: "
                  + (key.stream().map(BadRows::nullKey).anyMatch(reason::equals)
                      ? ""
                      : "change the destination to take it, or ")
                  + "set on_error = 'dead_letter' on the sink, and run again");
    }
    return DeadLetter.ofRow(sink, secrets.hide(reason), record, encoded, row);
  }
}
