package dev.outfall.engine.spark;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;

/**
 * What a materialized view, or a stored step of one, computes, and how it follows its inputs'
 * changes.
 */
public final class ViewQuery {
  public static final String APPLIES = "applies its inputs' changes";

  /**
   * A change to the view.
   *
   * @param how finishes the sentence "the refresh ..."
   */
  public record Step(Weighted change, String how) {}

  /**
   * A computation that treats the rows of each key by themselves.
   *
   * @param key columns of both its input and its result
   * @param merge a way to do without the rows that did not change, if there is one
   * @param whyNotMerged what keeps it from having one
   */
  record Groups(
      List<String> key,
      UnaryOperator<Dataset<Row>> compute,
      Optional<GroupMerge> merge,
      String whyNotMerged) {}

  private final SparkSession spark;
  private final LogicalPlan input;
  private final Optional<Groups> groups;

  ViewQuery(SparkSession spark, LogicalPlan input, Optional<Groups> groups) {
    this.spark = spark;
    this.input = input;
    this.groups = groups;
  }

  /** Returns a query that is followed step by step if it can be, and keeps no state. */
  public static ViewQuery of(Dataset<Row> query) {
    return new ViewQuery(query.sparkSession(), query.queryExecution().analyzed(), Optional.empty());
  }

  /** Returns a computation over a table that is done again only for the keys whose rows changed. */
  public static ViewQuery byKey(
      Dataset<Row> table, List<String> key, UnaryOperator<Dataset<Row>> compute) {
    return new ViewQuery(
        table.sparkSession(),
        table.queryExecution().analyzed(),
        Optional.of(new Groups(key, compute, Optional.empty(), "")));
  }

  public List<String> tables() {
    return new TableQuery(spark, input).tables();
  }

  /** Returns the whole query, over its tables' placeholders. */
  public Dataset<Row> unbound() {
    return finish(Plans.dataset(spark, input));
  }

  public Dataset<Row> whole(ViewInputs inputs) {
    new TableQuery(spark, input).listFilesAgain();
    return finish(rowsNow(inputs));
  }

  public boolean keepsGroups() {
    return groups.isPresent();
  }

  public boolean isIncremental() {
    return Increments.obstacle(input).isEmpty();
  }

  /**
   * Tells whether it may give other rows although its tables are unchanged, and so must be
   * refreshed on each run.
   */
  public boolean isVolatile() {
    return TableQuery.outsideInfluence(input).isPresent();
  }

  /** Says how it refreshes, to finish the sentence "a refresh ...". */
  public String describe() {
    return Increments.obstacle(input)
        .map(obstacle -> "recomputes it because of its " + obstacle)
        .or(
            () ->
                groups.map(
                    by ->
                        by.merge()
                            .map(GroupMerge::describe)
                            .orElseGet(() -> regrouping(by.whyNotMerged()))))
        .orElse(APPLIES);
  }

  /**
   * Returns the change of an incremental query, unless it is sure to have none.
   *
   * @param stored gives the view's rows as they are
   */
  public Optional<Step> step(ViewInputs inputs, Supplier<Dataset<Row>> stored) {
    return Increments.of(spark, input, inputs)
        .map(
            change ->
                groups
                    .map(by -> regroup(by, change, inputs, stored.get()))
                    .orElseGet(() -> new Step(change, describe())));
  }

  private Step regroup(Groups by, Weighted change, ViewInputs inputs, Dataset<Row> stored) {
    Dataset<Row> old = touched(stored, change.rows(), by.key());
    Optional<GroupMerge> merge =
        by.merge().filter(way -> !change.removes() || way.cannotRetract().isEmpty());
    if (merge.isPresent()) {
      return new Step(
          Weighted.between(old, merge.get().apply(old, change.rows()).to(old.schema())),
          GroupMerge.MERGES);
    }
    return new Step(
        Weighted.between(
            old, finish(touched(rowsNow(inputs), change.rows(), by.key())).to(old.schema())),
        regrouping(
            by.merge()
                .flatMap(GroupMerge::cannotRetract)
                .map(function -> "rows cannot be taken out of " + function)
                .orElse(by.whyNotMerged())));
  }

  private static String regrouping(String why) {
    return "recomputes only the groups that changed" + (why.isEmpty() ? "" : ", since " + why);
  }

  /**
   * Returns the rows whose key is also that of one of some others. A null is a key like any other.
   */
  public static Dataset<Row> touched(Dataset<Row> rows, Dataset<Row> others, List<String> key) {
    return key.isEmpty() ? rows : byKey(rows, others, key, "left_semi");
  }

  /** Returns the rows whose key none of some others has. */
  public static Dataset<Row> untouched(Dataset<Row> rows, Dataset<Row> others, List<String> key) {
    return byKey(rows, others, key, "left_anti");
  }

  private static Dataset<Row> byKey(
      Dataset<Row> rows, Dataset<Row> others, List<String> key, String join) {
    List<String> renamed =
        IntStream.range(0, key.size()).mapToObj(i -> "_outfall_key_" + i).toList();
    Column same =
        IntStream.range(0, key.size())
            .mapToObj(i -> Frames.column(key.get(i)).eqNullSafe(functions.col(renamed.get(i))))
            .reduce(Column::and)
            .orElseThrow();
    return rows.join(
        others.select(Frames.columns(key)).toDF(renamed.toArray(String[]::new)), same, join);
  }

  private Dataset<Row> rowsNow(ViewInputs inputs) {
    return new TableQuery(spark, input).bind(inputs::now);
  }

  private Dataset<Row> finish(Dataset<Row> rows) {
    return groups.map(by -> by.compute().apply(rows)).orElse(rows);
  }
}
