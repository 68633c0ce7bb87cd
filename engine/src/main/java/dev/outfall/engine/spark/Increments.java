package dev.outfall.engine.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/**
 * Works out how a query's rows change from how its tables did, for the steps that need no stored
 * state.
 */
final class Increments {
  /** A plan with a node's columns and then a weight. */
  private record Delta(LogicalPlan plan, boolean removes) {
    Attribute weight() {
      return plan.output().last();
    }

    Delta through(LogicalPlan node, LogicalPlan applied) {
      return as(node, applied, weight(), removes);
    }

    static Delta as(LogicalPlan node, LogicalPlan applied, Expression weight, boolean removes) {
      List<NamedExpression> columns = new ArrayList<>(Plans.list(node.output()));
      columns.add(Plans.alias(weight, Weighted.WEIGHT));
      return new Delta(Plans.project(columns, applied), removes);
    }
  }

  private final ViewInputs inputs;

  private Increments(ViewInputs inputs) {
    this.inputs = inputs;
  }

  /** Names what keeps a plan from being followed by its changes, if anything does. */
  static Optional<String> obstacle(LogicalPlan plan) {
    return TableQuery.randomFunction(plan)
        .or(() -> TableQuery.outsideInfluence(plan))
        .or(() -> unfitStep(plan));
  }

  /** Returns the change of a plan that has no obstacle, unless it is sure to have none. */
  static Optional<Weighted> of(SparkSession spark, LogicalPlan plan, ViewInputs inputs) {
    return new Increments(inputs)
        .delta(plan)
        .map(delta -> new Weighted(Plans.dataset(spark, delta.plan()), delta.removes()));
  }

  static boolean isConstant(LogicalPlan plan) {
    return Plans.allNodes(plan).stream().allMatch(node -> TableQuery.table(node).isEmpty());
  }

  private static Optional<String> unfitStep(LogicalPlan node) {
    if (isConstant(node) || TableQuery.table(node).isPresent()) {
      return Optional.empty();
    }
    if (node.subqueries().exists(subquery -> !isConstant(subquery))) {
      return Optional.of("subquery");
    }
    if (node instanceof Join join
        && !join.joinType().sql().matches("INNER|CROSS|LEFT .*|RIGHT OUTER")) {
      return Optional.of(join.joinType().sql() + " JOIN");
    }
    boolean fits =
        changesNoRow(node)
            || node instanceof Project
            || node instanceof Filter
            || node instanceof Generate
            || node instanceof Expand
            || node instanceof Union
            || node instanceof Join;
    // The innermost is the cause: no GROUP BY above it could be made a stage.
    return Plans.list(node.children()).stream()
        .flatMap(child -> unfitStep(child).stream())
        .findFirst()
        .or(
            () ->
                fits
                    ? Optional.empty()
                    : Optional.of(
                        QueryShape.name(node)
                            + (node instanceof Aggregate
                                ? ", whose groups cannot be stored"
                                : "")));
  }

  static boolean changesNoRow(LogicalPlan node) {
    return QueryShape.isTransparent(node)
        || node instanceof Sort
        || node instanceof RepartitionOperation;
  }

  private Optional<Delta> delta(LogicalPlan node) {
    Optional<String> table = TableQuery.table(node);
    if (table.isPresent()) {
      return Weighted.of(inputs.changes(table.get()))
          .map(
              change ->
                  new Delta(
                      Plans.like(node.output(), change.rows().queryExecution().analyzed()),
                      change.removes()));
    } else if (isConstant(node)) {
      return Optional.empty();
    } else if (node instanceof Union) {
      return sum(
          Plans.list(node.children()).stream()
              .flatMap(child -> delta(child).stream())
              .map(
                  branch -> new Delta(Plans.like(node.output(), branch.plan()), branch.removes())));
    } else if (node instanceof Join join) {
      return ofJoin(join);
    }
    return delta(node.children().head())
        .map(input -> changesNoRow(node) ? input : input.through(node, passingWeight(node, input)));
  }

  private static LogicalPlan passingWeight(LogicalPlan node, Delta input) {
    if (node instanceof Project project) {
      return new Project(plus(project.projectList(), input.weight()), input.plan());
    } else if (node instanceof Expand expand) {
      return new Expand(
          Plans.seq(
              Plans.list(expand.projections()).stream()
                  .map(copy -> plus(copy, input.weight()))
                  .toList()),
          plus(expand.output(), input.weight()),
          input.plan());
    }
    return Plans.withChild(node, input.plan());
  }

  /**
   * Takes the change of the side whose rows are kept against the other as it is now, and then the
   * other's change.
   */
  private Optional<Delta> ofJoin(Join join) {
    boolean mirrored = join.joinType().sql().startsWith("RIGHT");
    LogicalPlan kept = mirrored ? join.right() : join.left();
    LogicalPlan other = mirrored ? join.left() : join.right();
    BinaryOperator<LogicalPlan> joined =
        (one, two) ->
            join.withNewChildren(Plans.seq(mirrored ? List.of(two, one) : List.of(one, two)));
    List<Delta> parts = new ArrayList<>();
    delta(kept)
        .ifPresent(
            change ->
                parts.add(
                    change.through(
                        join, joined.apply(change.plan(), TableQuery.bind(other, inputs::now)))));
    delta(other)
        .ifPresent(
            change -> {
              LogicalPlan old = TableQuery.bind(kept, inputs::before);
              if (join.joinType() instanceof InnerLike) {
                parts.add(change.through(join, joined.apply(old, change.plan())));
                return;
              }
              // A row that gains or loses a match may also lose or gain its unmatched form.
              LogicalPlan touched =
                  new Join(
                      old,
                      change.plan(),
                      JoinType.apply("left_semi"),
                      join.condition(),
                      JoinHint.NONE());
              parts.add(
                  Delta.as(
                      join,
                      joined.apply(touched, TableQuery.bind(other, inputs::now)),
                      Literal.create(1, DataTypes.IntegerType),
                      false));
              parts.add(
                  Delta.as(
                      join,
                      joined.apply(touched, TableQuery.bind(other, inputs::before)),
                      Literal.create(-1, DataTypes.IntegerType),
                      true));
            });
    return sum(parts.stream());
  }

  private static Optional<Delta> sum(Stream<Delta> parts) {
    List<Delta> all = parts.toList();
    return all.size() < 2
        ? all.stream().findFirst()
        : Optional.of(
            new Delta(
                new Union(Plans.seq(all.stream().map(Delta::plan).toList()), false, false),
                all.stream().anyMatch(Delta::removes)));
  }

  private static <T> Seq<T> plus(Seq<T> items, T last) {
    return Plans.seq(Stream.concat(Plans.list(items).stream(), Stream.of(last)).toList());
  }
}
