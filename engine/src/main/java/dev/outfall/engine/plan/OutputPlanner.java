package dev.outfall.engine.plan;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.engine.spark.Grouping;
import dev.outfall.engine.spark.QueryShape;
import dev.outfall.engine.storage.Output;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * Works out a flow's output mode and key from its query and its sink's type. Each method throws
 * {@link RefusedException} where the two do not go together.
 */
final class OutputPlanner {
  private static final String WINDOWS =
      "GROUP BY window(time, '10 minutes') over a source with WATERMARK FOR time AS time -"
          + " INTERVAL 1 MINUTE";

  static final String SAY_WHICH_WINS =
      "say which row wins: use AUTO CDC with SEQUENCE BY, or GROUP BY the key and select"
          + " max_by(value, time)";
  static final String NAME_A_KEY =
      "add primary_key = 'column, ...'; for a result of one row, write type = 'overwrite'";
  private static final String USE_A_VIEW = "make it a MATERIALIZED VIEW";

  private final SinkFactory sink;
  private final QueryShape shape;
  private final StructType given;
  private final Optional<Grouping> grouping;

  /**
   * Prepares to plan one flow.
   *
   * @param given the query's own columns
   */
  OutputPlanner(SinkFactory sink, QueryShape shape, StructType given) {
    this.sink = sink;
    this.shape = shape;
    this.given = given;
    this.grouping = shape.grouping();
  }

  /** Returns the output, with its key spelled as in the sink's columns. */
  Output output(StructType columns) {
    OutputMode outputMode = shape.aggregates() ? ofAggregate() : ofNewRows();
    List<String> key =
        SinkKey.of(
            sink,
            sink.mode() == Mode.UPSERT
                ? grouping.map(Grouping::naturalKey).orElse(List.of())
                : List.of(),
            given,
            columns);
    if (sink.mode() == Mode.UPSERT) {
      checkUpsert(key, outputMode);
    }
    return new Output(sink.mode(), outputMode, key);
  }

  Reduction reduction(Output output) {
    // In real time each row goes out by itself, in its order.
    if (output.mode() != Mode.UPSERT || sink.trigger().realTime()) {
      return Reduction.NONE;
    }
    return grouping
        .map(groups -> groups.identifiedBy(output.key()) ? Reduction.NONE : Reduction.CHECK)
        .orElse(Reduction.LAST);
  }

  private Optional<OutputMode> named() {
    return sink.declared().options().find(CommonOptions.OUTPUT_MODE);
  }

  private OutputMode ofNewRows() {
    if (named().equals(Optional.of(OutputMode.COMPLETE))) {
      throw new RefusedException(
          "output_mode = 'complete' needs a query that aggregates, and this one gives new rows",
          "add a GROUP BY, or remove output_mode");
    }
    if (sink.mode() == Mode.OVERWRITE) {
      throw new RefusedException(
          "type = 'overwrite' needs a whole result, and this query gives only its new rows",
          "add a GROUP BY, " + USE_A_VIEW + ", or append the rows");
    }
    return OutputMode.APPEND;
  }

  private OutputMode ofAggregate() {
    OutputMode mode =
        switch (sink.mode()) {
          case APPEND ->
              named().orElse(sink.forcesAppends() ? OutputMode.UPDATE : OutputMode.APPEND);
          case UPSERT -> named().orElse(OutputMode.UPDATE);
          case OVERWRITE -> named().orElse(OutputMode.COMPLETE);
          case DEBEZIUM ->
              throw new RefusedException(
                  "type = 'debezium' needs each row's earlier values, which an aggregate of a"
                      + " stream does not give",
                  USE_A_VIEW + ", or write type = 'upsert'");
        };
    if (sink.mode() == Mode.OVERWRITE && mode != OutputMode.COMPLETE) {
      throw new RefusedException(
          "type = 'overwrite' needs the whole result, and output mode " + mode + " gives a part",
          "remove output_mode and EMIT ON WINDOW CLOSE, or choose another type");
    }
    if (mode == OutputMode.APPEND && !shape.closesItsGroups()) {
      throw new RefusedException(
          "its rows are to be given once they are final, and no watermark closes its groups",
          sink.isTable()
              ? USE_A_VIEW + "; or " + WINDOWS
              : named().isPresent()
                  ? WINDOWS
                  : "set output_mode = 'update' for the groups that change, or 'complete' for all"
                      + " of them; or "
                      + WINDOWS);
    }
    if (mode == OutputMode.UPDATE && shape.hasSessions()) {
      throw sessionsMerge();
    }
    return mode;
  }

  private void checkUpsert(List<String> key, OutputMode mode) {
    // Rows that were only deduplicated need no order if they were so by the sink's key.
    if (!shape.aggregates() && grouping.filter(groups -> groups.identifiedBy(key)).isEmpty()) {
      requireKey(key);
      requireSourceOrder();
      return;
    }
    Grouping groups = grouping.orElseThrow();
    if (groups.obstacle().isPresent()) {
      throw new RefusedException(
          "after its " + groups.obstacle().get() + ", a group may have no row or several",
          "let the GROUP BY be the query's last step, " + USE_A_VIEW + ", or append its rows");
    }
    List<String> varying = groups.varying(key);
    if (shape.aggregates() && !varying.isEmpty()) {
      throw new RefusedException(
          "key column '" + varying.get(0) + "' does not follow from what the query groups by",
          groups.naturalKey().isEmpty()
              ? "select what the query groups by, and make that the key"
              : "remove primary_key: the key is then " + String.join(", ", groups.naturalKey()));
    }
    List<String> uncovered = groups.uncovered(key);
    if (!uncovered.isEmpty()) {
      throw new RefusedException(
          "its key leaves out " + uncovered.get(0) + ", so rows with no order would share a key",
          "select it, and name it in primary_key; or group by the key alone");
    }
    requireKey(key);
    if (mode != OutputMode.APPEND && shape.hasSessions()) {
      throw sessionsMerge();
    }
    if (mode != OutputMode.APPEND && groups.remover().isPresent()) {
      throw new RefusedException(
          "a group could stop meeting " + groups.remover().get() + ", and its row would stay",
          USE_A_VIEW
              + ", whose deletes reach the sink; or, with windows, add EMIT ON WINDOW CLOSE");
    }
  }

  private static void requireKey(List<String> key) {
    if (key.isEmpty()) {
      throw new RefusedException("type = 'upsert' needs a key", NAME_A_KEY);
    }
  }

  private void requireSourceOrder() {
    Optional<String> step =
        shape
            .firstReordering()
            .or(() -> Optional.of("UNION").filter(unused -> shape.unitesStreams()));
    if (step.isPresent()) {
      throw new RefusedException(
          "its " + step.get() + " loses the sources' order, so no row of a key is the last",
          SAY_WHICH_WINS);
    }
  }

  private static RefusedException sessionsMerge() {
    return new RefusedException(
        "sessions merge while they are open, so a row that was given could vanish",
        "add EMIT ON WINDOW CLOSE before WITH, to give each session once it has ended");
  }
}
