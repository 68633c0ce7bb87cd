package dev.outfall.engine.spark;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.jspecify.annotations.Nullable;

/**
 * How a query's columns follow from the groups of its last GROUP BY or removal of duplicates. That
 * tells which columns are a key, and whether a row that was given once stays in the result.
 */
public final class Grouping {
  /**
   * What a column is computed from.
   *
   * @param groups the grouping expressions that it reads, by number
   * @param varies whether it also reads something that can differ within one group
   * @param identifies whether it is one grouping expression, or a bound of a window
   */
  private record Origin(Set<Integer> groups, boolean varies, boolean identifies) {
    static final Origin CONSTANT = new Origin(Set.of(), false, false);
    static final Origin VALUE = new Origin(Set.of(), true, false);

    Origin and(Origin other) {
      Set<Integer> both = new HashSet<>(groups);
      both.addAll(other.groups);
      return new Origin(both, varies || other.varies, false);
    }
  }

  private final List<? extends Expression> groups;
  private final Map<ExprId, Origin> origins = new HashMap<>();
  private final List<Attribute> output;
  private @Nullable String remover;
  private @Nullable String obstacle;

  private Grouping(LogicalPlan plan, LogicalPlan operator) {
    output = Plans.list(plan.output());
    if (operator instanceof Aggregate aggregate) {
      groups = Plans.list(aggregate.groupingExpressions());
      define(aggregate.aggregateExpressions());
    } else {
      groups = Plans.distinctBy(operator).orElseThrow();
    }
    follow(plan, operator);
  }

  static Optional<Grouping> of(LogicalPlan plan) {
    return Plans.nodes(plan).stream()
        .filter(node -> Plans.isStreamingAggregate(node) || Plans.distinctBy(node).isPresent())
        .findFirst()
        .map(operator -> new Grouping(plan, operator));
  }

  /** Names a later step after which a group no longer has exactly one row, if there is one. */
  public Optional<String> obstacle() {
    return Optional.ofNullable(obstacle);
  }

  /** Returns a condition that a group can meet at first and fail later, if there is one. */
  public Optional<String> remover() {
    return Optional.ofNullable(remover);
  }

  /** Returns the columns that are grouping expressions themselves. */
  public List<String> naturalKey() {
    return output.stream()
        .filter(column -> origin(column).identifies())
        .map(Attribute::name)
        .toList();
  }

  /** Tells whether no two groups can agree in these columns. */
  public boolean identifiedBy(List<String> columns) {
    return uncovered(
            named(columns)
                .filter(column -> origin(column).identifies())
                .map(Attribute::name)
                .toList())
        .isEmpty();
  }

  /** Returns those of some columns that can differ within one group. */
  public List<String> varying(List<String> columns) {
    return named(columns).filter(column -> origin(column).varies()).map(Attribute::name).toList();
  }

  /** Returns the grouping expressions that none of some columns reads. */
  public List<String> uncovered(List<String> columns) {
    Origin all = named(columns).map(this::origin).reduce(Origin.CONSTANT, Origin::and);
    return IntStream.range(0, groups.size())
        .filter(group -> !all.groups().contains(group) && !groups.get(group).foldable())
        .mapToObj(group -> StateLayout.spell(groups.get(group)))
        .toList();
  }

  private Stream<Attribute> named(List<String> columns) {
    return output.stream()
        .filter(column -> columns.stream().anyMatch(column.name()::equalsIgnoreCase));
  }

  private void follow(LogicalPlan node, LogicalPlan operator) {
    if (node.equals(operator)) {
      return;
    }
    if (!(node instanceof Project || node instanceof Filter || QueryShape.isTransparent(node))) {
      obstacle = QueryShape.name(node);
      return;
    }
    follow(node.children().head(), operator);
    if (node instanceof Project project) {
      define(project.projectList());
    } else if (node instanceof Filter filter && origin(filter.condition()).varies()) {
      remover = StateLayout.spell(filter.condition());
    }
  }

  private void define(scala.collection.Seq<NamedExpression> columns) {
    for (NamedExpression column : Plans.list(columns)) {
      origins.put(column.exprId(), origin((Expression) column));
    }
  }

  private Origin origin(Expression expression) {
    for (int group = 0; group < groups.size(); group++) {
      if (groups.get(group).semanticEquals(expression)) {
        return new Origin(Set.of(group), false, true);
      }
    }
    if (expression instanceof Alias alias) {
      return origin(alias.child());
    } else if (expression instanceof Attribute column) {
      return origins.getOrDefault(column.exprId(), Origin.VALUE);
    } else if (expression instanceof GetStructField bound && Plans.isWindow(bound.child())) {
      return origin(bound.child());
    } else if (expression instanceof AggregateExpression
        || !expression.deterministic()
        || expression.containsPattern(TreePattern.CURRENT_LIKE())) {
      return Origin.VALUE;
    }
    return Plans.list(expression.children()).stream()
        .map(this::origin)
        .reduce(Origin.CONSTANT, Origin::and);
  }
}
