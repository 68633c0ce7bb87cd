package dev.outfall.engine.spark;

import dev.outfall.api.RefusedException;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.DeduplicateWithinWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Gives SQL the removal of duplicates from a stream, which Spark offers only to programs. */
final class Deduplication {
  static final String SHAPE = "FROM deduplicate(relation, key_column, ...)";

  private Deduplication() {}

  /** Replaces a call of our table function in a plan that was just parsed. */
  static LogicalPlan ofParsed(LogicalPlan node) {
    if (!(node instanceof UnresolvedTableValuedFunction call)
        || !call.name().mkString(".").equalsIgnoreCase("deduplicate")) {
      return node;
    }
    List<Expression> arguments = Plans.list(call.functionArgs());
    if (arguments.size() < 2
        || !arguments.stream()
            .allMatch(
                argument ->
                    argument instanceof UnresolvedAttribute name && name.nameParts().size() == 1)) {
      throw new RefusedException(
          "deduplicate takes the name of a source or view, and then names of its columns",
          "write " + SHAPE);
    }
    UnresolvedAttribute relation = (UnresolvedAttribute) arguments.get(0);
    return new Deduplicate(
        Plans.seq(arguments.stream().skip(1).map(Attribute.class::cast).toList()),
        new UnresolvedRelation(relation.nameParts(), CaseInsensitiveStringMap.empty(), false));
  }

  /**
   * Chooses the operator for an analysed node. Spark takes DISTINCT for an aggregate, whose rows
   * must wait; and without the event time in its key, it would never forget one.
   */
  static LogicalPlan ofAnalyzed(LogicalPlan node) {
    if (node instanceof Distinct && node.isStreaming()) {
      refuseMaps(Plans.list(node.output()));
      return new Deduplicate(node.output(), node.children().head());
    }
    if (node instanceof Deduplicate byKey && node.isStreaming()) {
      refuseMaps(Plans.list(byKey.keys()));
      if (!byKey.keys().exists(Plans::isEventTime) && node.output().exists(Plans::isEventTime)) {
        return new DeduplicateWithinWatermark(byKey.keys(), byKey.child());
      }
    }
    return node;
  }

  private static void refuseMaps(List<Attribute> key) {
    for (Attribute column : key) {
      if (column.dataType().existsRecursively(MapType.class::isInstance)) {
        throw new RefusedException(
            "column '" + column.name() + "' holds a MAP, by which rows cannot be compared",
            "choose the columns that tell rows apart: " + SHAPE);
      }
    }
  }
}
