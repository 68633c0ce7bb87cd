package dev.outfall.engine.spark;

import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.UnixMicros;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.streaming.operators.stateful.SessionWindowStateStoreRestoreExec;
import org.apache.spark.sql.execution.streaming.operators.stateful.StateStoreSaveExec;
import org.apache.spark.sql.execution.streaming.operators.stateful.WatermarkSupport;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that a started query drops as late. For an aggregate Spark counts groups that it
 * has already summed up, once for each window, so there we count the rows on their way in.
 */
public final class LateRows {
  private static final String CLOSED_UP_TO = "outfall.closedUpTo";
  private static final String METRIC = "numRowsDroppedByWatermark";

  private final SparkSession spark;
  private final LongAccumulator intoAggregates;
  private List<SparkPlan> steps = List.of();

  public LateRows(SparkSession spark) {
    this.spark = spark;
    this.intoAggregates = spark.sparkContext().longAccumulator();
  }

  /** Returns the query to start in place of this one. */
  public Dataset<Row> watch(Dataset<Row> query) {
    return Plans.dataset(spark, Plans.rewrite(query.queryExecution().analyzed(), this::watch));
  }

  /** Prepares for the batch in hand, on the query's thread and before its rows are computed. */
  public void startBatch() {
    String id = spark.sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY());
    SparkPlan plan =
        ((StreamingQueryWrapper) spark.streams().get(id))
            .streamingQuery()
            .lastExecution()
            .executedPlan();
    steps = Plans.list(plan.map(step -> step));
    long millis =
        steps.stream()
            .filter(WatermarkSupport.class::isInstance)
            .map(step -> ((WatermarkSupport) step).eventTimeWatermarkForLateEvents())
            .mapToLong(watermark -> watermark.isDefined() ? (Long) watermark.get() : 0)
            .max()
            .orElse(0);
    spark.sparkContext().setLocalProperty(CLOSED_UP_TO, String.valueOf(millis * 1_000));
    intoAggregates.reset();
  }

  /** Returns how many rows the batch dropped, once it has been computed. */
  public long finishBatch() {
    long groups = 0;
    long rows = 0;
    for (SparkPlan step : steps) {
      long dropped = step.metrics().contains(METRIC) ? step.longMetric(METRIC).value() : 0;
      if (step instanceof StateStoreSaveExec
          || step instanceof SessionWindowStateStoreRestoreExec) {
        groups += dropped;
      } else {
        rows += dropped;
      }
    }
    // In complete mode, and behind a join, an aggregate takes rows from before the watermark.
    return rows + (groups == 0 ? 0 : intoAggregates.sum());
  }

  private LogicalPlan watch(LogicalPlan node) {
    if (!Plans.isStreamingAggregate(node)) {
      return node;
    }
    return Plans.list(((Aggregate) node).groupingExpressions()).stream()
        .filter(Plans::isEventTime)
        .findFirst()
        .map(time -> watch(node, time))
        .orElse(node);
  }

  private LogicalPlan watch(LogicalPlan aggregate, Expression time) {
    LogicalPlan sliding =
        Plans.rewrite(
            aggregate,
            node ->
                node instanceof Expand copies
                        && Plans.isWindow(time)
                        && copies.output().head().semanticEquals(time)
                    ? counting(copies, earliestEnd(copies))
                    : node);
    return sliding.equals(aggregate)
        ? counting(aggregate, Plans.isWindow(time) ? end(time) : time)
        : sliding;
  }

  /**
   * A row is copied for each sliding window, latest first. The last copy may lie outside its own.
   */
  private static Expression earliestEnd(Expand copies) {
    Expression last = end(copies.projections().last().head());
    Expression before = end(copies.projections().apply(copies.projections().size() - 2).head());
    return new If(new GreaterThan(last, (Expression) last.references().head()), last, before);
  }

  private static Expression end(Expression window) {
    return new GetStructField(window, 1, scala.Option.empty());
  }

  private LogicalPlan counting(LogicalPlan node, Expression closesAt) {
    Column counted =
        functions
            .udf(new Counter(intoAggregates), DataTypes.BooleanType)
            .asNondeterministic()
            .apply(ExpressionUtils.column(new UnixMicros(closesAt)));
    Expression condition = ((org.apache.spark.sql.classic.SparkSession) spark).expression(counted);
    return node.withNewChildren(
        Plans.seq(List.<LogicalPlan>of(new Filter(condition, node.children().head()))));
  }

  /** Lets every row pass. Each task gets a copy of its own. */
  private static final class Counter implements UDF1<@Nullable Long, Boolean> {
    private final LongAccumulator late;
    private transient @Nullable Long closedUpTo;

    Counter(LongAccumulator late) {
      this.late = late;
    }

    @Override
    public Boolean call(@Nullable Long closesAt) {
      if (closedUpTo == null) {
        // A replay is not counted, and has no such property.
        String micros = TaskContext.get().getLocalProperty(CLOSED_UP_TO);
        closedUpTo = micros == null ? Long.MIN_VALUE : Long.parseLong(micros);
      }
      if (closesAt != null && closesAt <= closedUpTo) {
        late.add(1);
      }
      return true;
    }
  }
}
