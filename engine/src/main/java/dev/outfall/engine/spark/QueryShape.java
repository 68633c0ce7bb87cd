package dev.outfall.engine.spark;

import dev.outfall.api.RefusedException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnsupportedOperationChecker;
import org.apache.spark.sql.catalyst.expressions.CurrentTime;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Now;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;
import org.apache.spark.sql.streaming.OutputMode;
import scala.jdk.javaapi.CollectionConverters;

/**
 * What a streaming query's checkpoint depends on.
 *
 * @param sources the source of each input, in the order in which Spark numbers them
 * @param statefulOperators a description of each, which changes when its state would no longer fit
 * @param randomBeforeState a function that feeds state, and gives another value on a replay
 */
public record QueryShape(
    List<String> sources, List<String> statefulOperators, Optional<String> randomBeforeState) {
  /**
   * Describes a query.
   *
   * @throws AnalysisException if Spark cannot run it in append mode
   */
  public static QueryShape of(Dataset<Row> query) throws AnalysisException {
    LogicalPlan plan = query.queryExecution().analyzed();
    UnsupportedOperationChecker.checkForStreaming(plan, OutputMode.Append());
    if (nodes(plan).stream()
        .anyMatch(
            node ->
                node.expressions()
                    .exists(
                        expression ->
                            expression.exists(
                                part -> part.prettyName().startsWith("input_file_"))))) {
      throw new RefusedException(
          "input_file_name() and its like would always be empty",
          "a source gives only its columns");
    }
    List<String> sources =
        nodes(plan).stream()
            .filter(StreamingRelation.class::isInstance)
            .distinct()
            .map(node -> ((StreamingRelation) node).sourceName())
            .toList();
    List<LogicalPlan> stateful =
        nodes(new InlineCTE(true, false).apply(plan)).stream()
            .filter(QueryShape::isStateful)
            .toList();
    Optional<String> random =
        stateful.stream()
            .flatMap(operator -> nodes(operator).stream())
            .flatMap(node -> CollectionConverters.asJava(node.expressions()).stream())
            .flatMap(expression -> random(expression).stream())
            .findFirst();
    return new QueryShape(sources, stateful.stream().map(QueryShape::describe).toList(), random);
  }

  static List<LogicalPlan> nodes(LogicalPlan plan) {
    return CollectionConverters.asJava(plan.map(node -> node));
  }

  private static boolean isStateful(LogicalPlan node) {
    if (node instanceof Join join) {
      return join.left().isStreaming() && join.right().isStreaming();
    }
    return node.isStreaming()
        && (node instanceof Aggregate
            || node instanceof Distinct
            || node instanceof Deduplicate
            || node instanceof GlobalLimit);
  }

  private static String describe(LogicalPlan operator) {
    Stream<String> expressions =
        CollectionConverters.asJava(operator.expressions()).stream().map(Expression::sql);
    // The others keep whole input rows in their state.
    Stream<String> rows =
        operator instanceof Aggregate || operator instanceof GlobalLimit
            ? Stream.empty()
            : CollectionConverters.asJava(operator.children()).stream()
                .map(child -> child.schema().catalogString());
    String types = operator instanceof Aggregate ? " " + operator.schema().catalogString() : "";
    return operator.nodeName()
        + Stream.concat(expressions, rows).collect(Collectors.joining(", ", "(", ")"))
        + types;
  }

  private static Optional<String> random(Expression expression) {
    // Spark fixes current_timestamp() for a batch, but not now() or current_time().
    return CollectionConverters.asJava(expression.children()).stream()
        .flatMap(child -> random(child).stream())
        .findFirst()
        .or(
            () ->
                !expression.deterministic()
                        || expression instanceof Now
                        || expression instanceof CurrentTime
                    ? Optional.of(expression.prettyName() + "()")
                    : Optional.empty());
  }
}
