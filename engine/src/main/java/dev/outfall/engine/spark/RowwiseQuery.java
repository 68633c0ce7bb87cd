package dev.outfall.engine.spark;

import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * A streaming query over one source, whose result for a row depends on that row alone. One physical
 * plan then serves all its batches, where Spark's own loop would plan each of them anew.
 */
public final class RowwiseQuery {
  private static final String NODES =
      "Project|Filter|Generate|SubqueryAlias|View|EventTimeWatermark|StreamingRelation";

  private final SparkSession spark;
  private final SparkPlan plan;

  /** A batch with no rows. */
  private final LogicalRDD result;

  private RowwiseQuery(Dataset<Row> query) {
    this.spark = query.sparkSession();
    this.result =
        (LogicalRDD)
            ((org.apache.spark.sql.classic.SparkSession) spark)
                .internalCreateDataFrame(SliceRows.empty(spark).rdd(), query.schema(), false)
                .queryExecution()
                .analyzed();
    this.plan = query.queryExecution().executedPlan();
  }

  /** Plans a query over a source with these columns, if it is such a one. */
  public static Optional<RowwiseQuery> of(Dataset<Row> query, StructType input) {
    LogicalPlan logical = query.queryExecution().analyzed();
    TableQuery stream = new TableQuery(query);
    // A plan fixes the time of day, and the seeds of random functions.
    if (!Plans.nodes(logical).stream().allMatch(node -> node.nodeName().matches(NODES))
        || !logical.subqueriesAll().isEmpty()
        || stream.clockFunction().isPresent()
        || stream.randomFunction().isPresent()) {
      return Optional.empty();
    }
    SparkSession spark = query.sparkSession();
    // A filter that is never true leaves no scan, and a source's bad rows would go unseen.
    return Optional.of(
            new RowwiseQuery(stream.asBatch(source -> SliceRows.empty(spark).frame(spark, input))))
        .filter(planned -> planned.plan.collectLeaves().forall(RDDScanExec.class::isInstance));
  }

  /** Returns the query's result for one batch of its source. */
  public Dataset<Row> over(SliceRows input) {
    RDD<InternalRow> rows =
        passesRowsOn(plan) ? input.rdd() : scanning(plan, input.rdd()).execute();
    LogicalRDD batch =
        result.copy(
            result.output(),
            rows,
            result.outputPartitioning(),
            result.outputOrdering(),
            false,
            result.stream(),
            (org.apache.spark.sql.classic.SparkSession) spark,
            Option.empty(),
            Option.empty());
    // Analysing it again would be half of a small batch's work on this thread.
    batch.setAnalyzed();
    return Plans.dataset(spark, batch);
  }

  private static SparkPlan scanning(SparkPlan step, RDD<InternalRow> rows) {
    return step instanceof RDDScanExec scan
        ? scan.copy(
            scan.output(),
            rows,
            scan.name(),
            scan.outputPartitioning(),
            scan.outputOrdering(),
            scan.stream())
        : step.mapChildren(child -> scanning(child, rows));
  }

  /** Tells whether a plan at most renames columns, so that running it would only copy each row. */
  private static boolean passesRowsOn(SparkPlan step) {
    if (step instanceof ProjectExec project) {
      List<Attribute> given = Plans.list(project.child().output());
      return Plans.list(project.projectList()).stream()
              .map(RowwiseQuery::withoutName)
              .toList()
              .equals(given)
          && passesRowsOn(project.child());
    }
    return step instanceof WholeStageCodegenExec stage
        ? passesRowsOn(stage.child())
        : step instanceof RDDScanExec;
  }

  private static Expression withoutName(NamedExpression column) {
    return column instanceof Alias alias ? alias.child() : (Expression) column;
  }
}
