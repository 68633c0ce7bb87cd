package dev.outfall.engine.spark;

import dev.outfall.api.RefusedException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/** Refuses what would overflow Spark's stack, or take it hours to plan. */
public final class QuerySize {
  private static final int DEEPEST_NESTING = 500;
  private static final int MOST_COLUMNS = 4096;

  private QuerySize() {}

  /** Checks the number of columns in a row, or of fields in a struct. */
  public static void checkColumns(int count) {
    if (count > MOST_COLUMNS) {
      throw new RefusedException(
          "there are " + count + " columns, over the limit of " + MOST_COLUMNS,
          "name only those that are needed, or carry many in a MAP or an ARRAY");
    }
  }

  /** Checks a parsed query or expression, level by level so as to need no stack. */
  static void check(TreeNode<?> parsed) {
    List<TreeNode<?>> level = List.of(parsed);
    for (int depth = 0; !level.isEmpty(); depth++) {
      if (depth > DEEPEST_NESTING) {
        throw new RefusedException(
            "operators are nested or chained more than " + DEEPEST_NESTING + " deep",
            "put parts of a long chain in brackets, or in a streaming table");
      }
      for (TreeNode<?> node : level) {
        if (node instanceof Project project) {
          checkColumns(project.projectList().size());
        } else if (node instanceof Aggregate aggregate) {
          checkColumns(aggregate.aggregateExpressions().size());
        }
      }
      level = level.stream().flatMap(QuerySize::parts).toList();
    }
  }

  private static Stream<TreeNode<?>> parts(TreeNode<?> node) {
    Stream.Builder<Object> parts = Stream.builder();
    Plans.list(node.children()).forEach(parts);
    if (node instanceof QueryPlan<?> plan) {
      Plans.list(plan.expressions()).forEach(parts);
    } else if (node instanceof PlanExpression<?> subquery) {
      parts.add(subquery.plan());
    }
    if (node instanceof UnresolvedWith with) {
      Plans.list(with.cteRelations()).forEach(table -> parts.add(table._2()));
    }
    return parts.build().map(part -> (TreeNode<?>) part);
  }
}
