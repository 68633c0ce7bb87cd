package dev.outfall.engine.table;

import dev.outfall.api.table.RowIdentity;
import dev.outfall.engine.outbox.Role;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.ViewQuery;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;

/**
 * Keeps a table from changes that may come in any order. The changes that still matter are stored
 * as its state, and the table is a view of them. Of two changes with one sequence, the one that was
 * read later wins.
 *
 * @param columns those of the table, the key among them
 * @param tracked the columns whose change starts a new version of a row; without them only the
 *     latest is kept
 * @param sequence the names of the fields by which changes are ordered, if there are several
 * @param inOrder whether changes are known to come in order, so that a deleted key need not be
 *     remembered
 */
public record AutoCdc(
    List<String> key,
    List<String> columns,
    boolean ignoresNulls,
    Optional<List<String>> tracked,
    List<String> sequence,
    boolean inOrder) {
  public static final String SEQUENCE = "_outfall_sequence";
  public static final String START = "__START_AT";
  public static final String END = "__END_AT";
  private static final String DELETED = "_outfall_deleted";
  private static final String BATCH = "_outfall_batch";
  private static final String ROW = "_outfall_row";

  /** Returns changes in the columns of the state. */
  public Dataset<Row> events(Dataset<Row> changes, Column sequence, Column isDelete) {
    return changes.select(
        with(
            columns,
            sequence.as(SEQUENCE),
            isDelete.eqNullSafe(true).as(DELETED),
            functions.lit(0L).as(BATCH),
            functions.lit(0L).as(ROW)));
  }

  /** Adds to a batch of events the order in which they were read. */
  public static Dataset<Row> numbered(Dataset<Row> events, long batch) {
    return events
        .withColumn(BATCH, functions.lit(batch))
        .withColumn(ROW, functions.monotonically_increasing_id());
  }

  /**
   * Tells whether the state lets go of changes. A history needs them all, since a late one may land
   * anywhere in it.
   */
  public boolean prunes() {
    return tracked.isEmpty();
  }

  /**
   * Returns, with their {@link Role}, the new events that matter and the stored ones that no longer
   * do.
   */
  public Dataset<Row> prune(Dataset<Row> stored, Dataset<Row> events) {
    WindowSpec later = newestFirst().rowsBetween(Window.unboundedPreceding(), -1);
    Column isLast = functions.count(functions.lit(1)).over(later).equalTo(0);
    Column matters = isLast;
    if (ignoresNulls) {
      matters = matters.or(deleted());
      for (String column : values()) {
        matters =
            matters.or(
                Frames.column(column)
                    .isNotNull()
                    .and(functions.count(Frames.column(column)).over(later).equalTo(0)));
      }
      matters = matters.and(functions.count_if(deleted()).over(later).equalTo(0));
    }
    return Role.DELETE
        .of(ViewQuery.touched(stored, events, key))
        .union(Role.PUT.of(events))
        .withColumn("_outfall_matters", inOrder ? matters.and(functions.not(deleted())) : matters)
        .where(functions.col("_outfall_matters").equalTo(Role.PUT.isOfRow()))
        .drop("_outfall_matters");
  }

  /** Returns the table as a view of its state. */
  public ViewQuery table(Dataset<Row> state, UnaryOperator<Dataset<Row>> fit) {
    return prunes() && !ignoresNulls
        ? ViewQuery.of(
            fit.apply(state.where(functions.not(deleted())).select(Frames.columns(columns))))
        : ViewQuery.byKey(state, key, rows -> fit.apply(prunes() ? latest(rows) : history(rows)));
  }

  /** Returns the rows that some events leave, for SCD type 1. */
  public Dataset<Row> latest(Dataset<Row> events) {
    return filled(events)
        .withColumn("_outfall_rank", functions.row_number().over(newestFirst()))
        .where(functions.col("_outfall_rank").equalTo(1).and(functions.not(deleted())))
        .select(Frames.columns(columns));
  }

  /** Returns the condition that an event has no null in its sequence. */
  public Column hasSequence() {
    Column whole = functions.col(SEQUENCE);
    return sequence.stream()
        .map(field -> whole.getField(field).isNotNull())
        .reduce(whole.isNotNull(), Column::and);
  }

  public List<String> tableKey() {
    return prunes() ? key : Stream.concat(key.stream(), Stream.of(START)).toList();
  }

  /** Says what the state is for, in words that change when it would no longer fit. */
  public String describe() {
    return "SCD type "
        + (prunes() ? 1 : 2)
        + " by "
        + String.join(", ", key).toLowerCase(Locale.ROOT)
        + (sequence.isEmpty()
            ? ""
            : " in the order of " + String.join(", ", sequence).toLowerCase(Locale.ROOT))
        + (ignoresNulls ? ", ignoring nulls" : "");
  }

  private Dataset<Row> history(Dataset<Row> events) {
    WindowSpec order = inOrderOf(key);
    Column sequence = functions.col(SEQUENCE);
    Column starts = deleted().or(functions.lag(deleted(), 1, true).over(order));
    for (String name : tracked.orElseThrow()) {
      for (Column part : RowIdentity.of(events.schema().apply(name))) {
        starts = starts.or(functions.not(part.eqNullSafe(functions.lag(part, 1).over(order))));
      }
    }
    Column isStart = functions.col("_outfall_starts");
    return filled(events)
        .withColumn("_outfall_tied", functions.lead(sequence, 1).over(order).eqNullSafe(sequence))
        .where("NOT _outfall_tied")
        .withColumn("_outfall_starts", starts)
        .select(
            with(
                columns,
                functions
                    .last(functions.when(isStart, sequence), true)
                    .over(soFar(order))
                    .as(START),
                functions.lead(sequence, 1).over(order).as(END),
                functions
                    .lead(isStart, 1, true)
                    .over(order)
                    .and(functions.not(deleted()))
                    .as("_outfall_ends")))
        .where("_outfall_ends")
        .drop("_outfall_ends");
  }

  /**
   * Gives each null the value that its column last had since the key was last deleted, if nulls are
   * ignored.
   */
  private Dataset<Row> filled(Dataset<Row> events) {
    if (!ignoresNulls) {
      return events;
    }
    WindowSpec life =
        soFar(inOrderOf(Stream.concat(key.stream(), Stream.of("_outfall_life")).toList()));
    return events
        .withColumn("_outfall_life", functions.count_if(deleted()).over(soFar(inOrderOf(key))))
        .withColumns(
            values().stream()
                .collect(
                    Collectors.toMap(
                        name -> name,
                        name ->
                            functions
                                .last(
                                    functions.when(functions.not(deleted()), Frames.column(name)),
                                    true)
                                .over(life))));
  }

  private List<String> values() {
    return columns.stream().filter(column -> !key.contains(column)).toList();
  }

  private static Column deleted() {
    return functions.col(DELETED);
  }

  private static WindowSpec inOrderOf(List<String> key) {
    return Window.partitionBy(Frames.columns(key)).orderBy(SEQUENCE, BATCH, ROW);
  }

  private WindowSpec newestFirst() {
    return Window.partitionBy(Frames.columns(key))
        .orderBy(functions.desc(SEQUENCE), functions.desc(BATCH), functions.desc(ROW));
  }

  private static WindowSpec soFar(WindowSpec order) {
    return order.rowsBetween(Window.unboundedPreceding(), 0);
  }

  private static Column[] with(List<String> names, Column... more) {
    return Stream.concat(Stream.of(Frames.columns(names)), Stream.of(more)).toArray(Column[]::new);
  }
}
