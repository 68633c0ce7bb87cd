package dev.outfall.engine.spark;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.package$;

/**
 * Describes what a query keeps in its state, in words that change when stored state would no longer
 * fit. Spark itself compares only the types, and so would take one sum for another.
 */
public final class StateLayout {
  private StateLayout() {}

  /** Returns the stateful operators, and then what each keeps; nothing for a stateless query. */
  public static List<String> of(Dataset<Row> query) {
    LogicalPlan written = Plans.inlined(query);
    List<String> layout =
        new ArrayList<>(stateful(written).map(StateLayout::describeOperator).toList());
    if (layout.isEmpty()) {
      return List.of();
    }
    // The optimiser drops and reorders values to suit the outer query, but its spelling of them
    // differs from one process to the next.
    Map<ExprId, String> spellings = new HashMap<>();
    stateful(written)
        .flatMap(StateLayout::functions)
        .forEach(
            function ->
                spellings.put(function.resultId(), typed(function) + inputs(function, written)));
    org.apache.spark.sql.classic.SparkSession spark =
        (org.apache.spark.sql.classic.SparkSession) query.sparkSession();
    LogicalPlan optimized =
        spark.withActive(
            () -> spark.sessionState().optimizer().execute(query.queryExecution().analyzed()));
    stateful(optimized)
        .map(operator -> describeValues(operator, spellings))
        .filter(values -> !values.isEmpty())
        .forEach(values -> layout.add("keeping " + String.join(", ", values)));
    return List.copyOf(layout);
  }

  /** Returns a number that changes with the steps that feed the state; 0 for a stateless query. */
  public static int feeders(Dataset<Row> query) {
    return stateful(Plans.inlined(query))
        .flatMap(operator -> Plans.nodes(operator).stream())
        .flatMap(node -> Plans.list(node.expressions()).stream())
        // A source may have gained columns that are only passed on.
        .filter(expression -> !(expression instanceof Attribute))
        // Its spelling has numbers that differ from process to process.
        .filter(expression -> Plans.parts(expression).noneMatch(Plans::isJavaCode))
        .map(expression -> spell(expression).replaceAll("_\\d+", ""))
        .reduce(0, (hash, text) -> 31 * hash + text.hashCode(), Integer::sum);
  }

  /** Spells an expression as SQL, without the names of the relations that its columns are from. */
  static String spell(Expression expression) {
    return package$.MODULE$.toPrettySQL(expression, false);
  }

  private static Stream<LogicalPlan> stateful(LogicalPlan plan) {
    return Plans.nodes(plan).stream().filter(Plans::isStateful);
  }

  private static Stream<AggregateExpression> functions(LogicalPlan operator) {
    return Plans.parts(operator)
        .filter(AggregateExpression.class::isInstance)
        .map(AggregateExpression.class::cast);
  }

  private static String describeOperator(LogicalPlan operator) {
    if (Plans.keepsOwnState(operator)) {
      return operator.nodeName();
    }
    List<Expression> key =
        Plans.list(
            operator instanceof Aggregate aggregate
                ? aggregate.groupingExpressions()
                : operator.expressions());
    return (operator instanceof Join join ? join.joinType().sql() + " JOIN" : operator.nodeName())
        + key.stream()
            .map(part -> Plans.isWindow(part) ? window((Attribute) part, operator) : typed(part))
            .collect(Collectors.joining(", ", "(", ")"))
        + watermarks(operator);
  }

  /**
   * Without its watermark, an operator would start a group afresh that it has closed and forgotten.
   */
  private static String watermarks(LogicalPlan operator) {
    Stream<Expression> key =
        operator instanceof Aggregate aggregate
            ? Plans.list(aggregate.groupingExpressions()).stream()
            : Plans.parts(operator);
    return key.filter(Plans::isEventTime)
        .distinct()
        .map(time -> " with a watermark on " + spell(time))
        .collect(Collectors.joining());
  }

  /** Tells apart equal functions of columns that have one name in two streams. */
  private static String inputs(AggregateExpression function, LogicalPlan plan) {
    List<LogicalPlan> streams =
        Plans.nodes(plan).stream()
            .filter(node -> node.isStreaming() && node.children().isEmpty())
            .toList();
    return IntStream.range(0, streams.size())
        .filter(
            i ->
                streams.size() > 1
                    && function.references().exists(streams.get(i).outputSet()::contains))
        .mapToObj(i -> " of input " + (i + 1))
        .collect(Collectors.joining());
  }

  private static List<String> describeValues(LogicalPlan operator, Map<ExprId, String> spellings) {
    if (operator instanceof Join) {
      return Plans.list(operator.children()).stream()
          .map(side -> side.schema().catalogString().replaceAll("(_common_expr)_\\d+", "$1"))
          .toList();
    }
    return functions(operator)
        .map(
            function ->
                spellings.getOrDefault(
                    function.resultId(), function.aggregateFunction().prettyName()))
        .distinct()
        .toList();
  }

  /** Analysis has turned a window into arithmetic, whose constants are its size and slide. */
  private static String window(Attribute window, LogicalPlan operator) {
    return Plans.nodes(operator).stream()
        .flatMap(node -> definition(window, node))
        .limit(1)
        .flatMap(Plans::parts)
        .filter(part -> part instanceof Attribute || part instanceof Literal)
        .map(StateLayout::spell)
        .filter(part -> !part.equals("start") && !part.equals("end"))
        .distinct()
        .collect(Collectors.joining(", ", "window(", ")"));
  }

  private static Stream<Expression> definition(Attribute column, LogicalPlan node) {
    if (node instanceof Expand sliding && sliding.output().head().semanticEquals(column)) {
      return Stream.of(sliding.projections().head().head());
    }
    return Plans.list(node.expressions()).stream()
        .filter(part -> part instanceof Alias alias && alias.exprId().equals(column.exprId()))
        .map(alias -> alias.children().head())
        .flatMap(
            value ->
                value instanceof Attribute renamed
                    ? Plans.nodes(node).stream().flatMap(below -> definition(renamed, below))
                    : Stream.of(value));
  }

  private static String typed(Expression expression) {
    return spell(expression) + " " + expression.dataType().sql();
  }
}
