package dev.outfall.engine.spark;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import scala.collection.immutable.Seq;

/**
 * Finds columns in which no two rows of a view agree, from its GROUP BY or the keys of the tables
 * that it reads.
 */
public final class ViewKey {
  private final Function<String, List<String>> tableKeys;

  private ViewKey(Function<String, List<String>> tableKeys) {
    this.tableKeys = tableKeys;
  }

  /** Returns the key's columns, or none if there is no telling. */
  public static List<String> of(Dataset<Row> query, Function<String, List<String>> tableKeys) {
    return new ViewKey(tableKeys)
        .of(Plans.inlined(query)).stream().map(NamedExpression::name).distinct().toList();
  }

  private List<Attribute> of(LogicalPlan node) {
    Optional<String> table = TableQuery.table(node);
    if (table.isPresent()) {
      List<Attribute> columns = Plans.list(node.output());
      return tableKeys.apply(table.get()).stream()
          .flatMap(name -> columns.stream().filter(column -> column.name().equalsIgnoreCase(name)))
          .toList();
    } else if (node instanceof Aggregate aggregate) {
      return select(
          Plans.list(aggregate.groupingExpressions()).stream()
              .filter(group -> !group.foldable())
              .toList(),
          aggregate.aggregateExpressions());
    } else if (node instanceof Distinct) {
      return Plans.list(node.output());
    } else if (node instanceof Project project) {
      return select(of(project.child()), project.projectList());
    }
    boolean keepsRowsApart =
        Increments.changesNoRow(node)
            || node instanceof Filter
            || node instanceof Window
            || node instanceof GlobalLimit
            || node instanceof LocalLimit
            || (node instanceof Join join && join.joinType().sql().matches("LEFT (SEMI|ANTI)"));
    return keepsRowsApart ? of(node.children().head()) : List.of();
  }

  private static List<Attribute> select(
      List<? extends Expression> key, Seq<NamedExpression> columns) {
    List<Attribute> found =
        key.stream()
            .flatMap(
                part ->
                    Plans.list(columns).stream()
                        .filter(
                            column ->
                                identifies(
                                    column instanceof Alias alias
                                        ? alias.child()
                                        : (Expression) column,
                                    part))
                        .limit(1))
            .map(NamedExpression::toAttribute)
            .toList();
    return found.size() == key.size() ? found : List.of();
  }

  private static boolean identifies(Expression value, Expression part) {
    return value.semanticEquals(part)
        || (value instanceof GetStructField bound
            && Plans.isWindow(bound.child())
            && bound.child().semanticEquals(part));
  }
}
