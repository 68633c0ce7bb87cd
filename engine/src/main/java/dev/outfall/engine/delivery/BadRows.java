package dev.outfall.engine.delivery;

import dev.outfall.api.RefusedException;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Secrets;
import dev.outfall.engine.plan.SinkFactory;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one sink does with a row that its destination will never take.
 *
 * @param sink the sink's name as it was declared
 * @param key the columns in which a null makes a row bad
 */
public record BadRows(String sink, boolean keepsDeadLetters, List<String> key, Secrets secrets)
    implements Serializable {
  private static final int LONGEST_QUOTED_ROW = 300;

  public static BadRows of(PlannedSink sink, RunContext run) {
    SinkFactory factory = sink.factory();
    return new BadRows(
        factory.name(), factory.keepsDeadLetters(), factory.keyColumns(), run.secrets());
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
  DeadLetter letter(String record, String reason, DeadLetter.@Nullable ShardRow row) {
    if (!keepsDeadLetters) {
      String quoted =
          record.length() > LONGEST_QUOTED_ROW
              ? record.substring(0, LONGEST_QUOTED_ROW) + "..."
              : record;
      throw new RefusedException(
          "the destination will not take the row " + quoted + ": " + reason,
          "the batch is kept: change the destination to take it, or set on_error = 'dead_letter' on"
              + " the sink, and run again");
    }
    return new DeadLetter(sink, secrets.hide(reason), record, null, Instant.now(), row);
  }
}
