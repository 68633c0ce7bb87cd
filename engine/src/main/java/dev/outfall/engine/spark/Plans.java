package dev.outfall.engine.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.DeduplicateWithinWatermark;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import scala.Tuple3;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/** Walks and rewrites Spark's logical plans from Java. */
final class Plans {
  private Plans() {}

  static <T> List<T> list(scala.collection.Seq<T> items) {
    return CollectionConverters.asJava(items);
  }

  static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toSeq();
  }

  /** Returns a plan's nodes, each before its children. */
  static List<LogicalPlan> nodes(LogicalPlan plan) {
    return list(plan.map(node -> node));
  }

  /** Returns the nodes of a plan and of its subqueries. */
  static List<LogicalPlan> allNodes(LogicalPlan plan) {
    return Stream.concat(Stream.of(plan), list(plan.subqueriesAll()).stream())
        .flatMap(query -> nodes(query).stream())
        .toList();
  }

  /** Returns an expression's parts, each before its children. */
  static Stream<Expression> parts(Expression expression) {
    return list(expression.<Expression>map(part -> part)).stream();
  }

  /** Returns the parts of all a node's own expressions. */
  static Stream<Expression> parts(LogicalPlan node) {
    return list(node.expressions()).stream().flatMap(Plans::parts);
  }

  /** Returns a query's plan with each common table expression in its place. */
  static LogicalPlan inlined(Dataset<Row> query) {
    return new InlineCTE(true, false).apply(query.queryExecution().analyzed());
  }

  /** Replaces each node, children first. */
  static LogicalPlan rewrite(LogicalPlan plan, UnaryOperator<LogicalPlan> change) {
    return plan.transformUpWithSubqueries(
        new AbstractPartialFunction<LogicalPlan, LogicalPlan>() {
          @Override
          public boolean isDefinedAt(LogicalPlan node) {
            return true;
          }

          @Override
          public LogicalPlan apply(LogicalPlan node) {
            if (!(node instanceof UnresolvedWith with)) {
              return change.apply(node);
            }
            // Until they are analysed, common table expressions are not among a node's children.
            var tables =
                list(with.cteRelations()).stream()
                    .map(
                        cte ->
                            new Tuple3<>(
                                cte._1(), (SubqueryAlias) rewrite(cte._2(), change), cte._3()))
                    .toList();
            return with.copy(with.child(), seq(tables), with.allowRecursion());
          }
        });
  }

  static Dataset<Row> dataset(SparkSession spark, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (org.apache.spark.sql.classic.SparkSession) spark, plan);
  }

  static LogicalPlan project(List<? extends NamedExpression> columns, LogicalPlan child) {
    return new Project(seq(List.copyOf(columns)), child);
  }

  static Alias alias(Expression value, String name) {
    return alias(value, name, NamedExpression.newExprId());
  }

  static Alias alias(Expression value, String name, ExprId id) {
    return new Alias(value, name, id, seq(List.of()), scala.Option.empty(), seq(List.of()));
  }

  /**
   * Lets a plan's first columns stand in for others, by position. Any further ones stay as they
   * are.
   */
  static LogicalPlan like(Seq<Attribute> wanted, LogicalPlan plan) {
    List<NamedExpression> columns = new ArrayList<>(list(plan.output()));
    for (int i = 0; i < wanted.size(); i++) {
      Attribute column = wanted.apply(i);
      if (!columns.get(i).exprId().equals(column.exprId())) {
        columns.set(i, alias((Expression) columns.get(i), column.name(), column.exprId()));
      }
    }
    return project(columns, plan);
  }

  static LogicalPlan withChild(LogicalPlan node, LogicalPlan child) {
    return node.withNewChildren(seq(List.of(child)));
  }

  /** Replaces the outermost parts of an expression for which a replacement is offered. */
  static Expression replace(
      Expression expression, Function<Expression, Optional<Expression>> replacement) {
    return replacement
        .apply(expression)
        .orElseGet(() -> expression.mapChildren(child -> replace(child, replacement)));
  }

  static boolean isRandom(Expression part) {
    return !part.deterministic()
        && part.children().forall(Expression::deterministic)
        && !(part instanceof SubqueryExpression);
  }

  static boolean isEventTime(Expression expression) {
    return expression instanceof Attribute column
        && column.metadata().contains(EventTimeWatermark.delayKey());
  }

  static boolean isWindow(Expression expression) {
    return expression instanceof Attribute column
        && (column.metadata().contains("spark.timeWindow") || isSession(column));
  }

  static boolean isSession(Expression expression) {
    return expression instanceof Attribute column
        && column.metadata().contains("spark.sessionWindow");
  }

  static boolean isStreamingAggregate(LogicalPlan node) {
    return node instanceof Aggregate && node.isStreaming();
  }

  /** Returns the key of a node that removes duplicates from a stream. */
  static Optional<List<Attribute>> distinctBy(LogicalPlan node) {
    if (node instanceof Deduplicate forEver && node.isStreaming()) {
      return Optional.of(list(forEver.keys()));
    }
    return node instanceof DeduplicateWithinWatermark forAWhile
        ? Optional.of(list(forAWhile.keys()))
        : Optional.empty();
  }

  /** Tells whether a part calls a user's function, or converts rows to and from objects for one. */
  static boolean isJavaCode(Expression part) {
    return part instanceof UserDefinedExpression
        || part.getClass().getPackageName().endsWith(".expressions.objects");
  }

  /** Tells whether a node keeps state for a user's function. */
  static boolean keepsOwnState(LogicalPlan node) {
    return node.isStreaming()
        && node.nodeName().matches("FlatMapGroupsWithState|TransformWithState");
  }

  static boolean isStateful(LogicalPlan node) {
    if (node instanceof Join join) {
      return join.left().isStreaming() && join.right().isStreaming();
    }
    return isStreamingAggregate(node)
        || keepsOwnState(node)
        || distinctBy(node).isPresent()
        || (node instanceof GlobalLimit && node.isStreaming());
  }
}
