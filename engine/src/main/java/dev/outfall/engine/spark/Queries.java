package dev.outfall.engine.spark;

import dev.outfall.api.RefusedException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NameParameterizedQuery;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple3;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/** Turns users' SQL into Spark's plans without running anything. */
public final class Queries {
  private Queries() {}

  /**
   * Parses and analyses a query. Unlike {@code spark.sql}, it never executes a command.
   *
   * @param parameters the values of {@code :name}, which are bound and never parsed
   * @param streaming false to read {@code STREAM t} as plain {@code t}
   */
  public static Dataset<Row> analyze(
      SparkSession spark, String sql, Map<String, String> parameters, boolean streaming)
      throws AnalysisException {
    LogicalPlan plan = spark.sessionState().sqlParser().parsePlan(sql);
    if (QueryShape.nodes(plan).stream().anyMatch(Queries::changesSomething)) {
      throw new RefusedException(
          "only a query can stand here", "write a SELECT; rows are written by sinks");
    }
    if (!streaming) {
      plan = withoutStreams(plan);
    }
    if (!parameters.isEmpty()) {
      List<String> names = List.copyOf(parameters.keySet());
      List<Expression> values =
          names.stream()
              .<Expression>map(name -> Literal.create(parameters.get(name), DataTypes.StringType))
              .toList();
      plan =
          new NameParameterizedQuery(
              plan,
              CollectionConverters.asScala(names).toSeq(),
              CollectionConverters.asScala(values).toSeq());
    }
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (org.apache.spark.sql.classic.SparkSession) spark, plan);
  }

  public static DataType parseType(SparkSession spark, String type) throws AnalysisException {
    return spark.sessionState().sqlParser().parseDataType(type);
  }

  /** Tells whether a setting belongs to a session, rather than to Spark's start. */
  public static boolean isRuntimeSetting(String name) {
    return name.startsWith("spark.sql.")
        && !org.apache.spark.sql.internal.SQLConf.isStaticConfigKey(name)
        && !name.startsWith("spark.sql.catalog");
  }

  /** Returns Spark's message without the plan or SQL text that it appends. */
  public static String message(Throwable error) {
    String message =
        error instanceof AnalysisException analysis
            ? analysis.message()
            : String.valueOf(error.getMessage());
    return message.replaceFirst("(?s)\\s*(SQLSTATE: \\w{5}|\\n== SQL).*", "").strip();
  }

  private static boolean changesSomething(LogicalPlan node) {
    // Statements that the analyzer has yet to turn into commands have no common supertype.
    return node instanceof Command
        || node.nodeName()
            .matches(".*Statement|InsertIntoDir|CompoundBody|.*ExecuteImmediate|Call");
  }

  private static LogicalPlan withoutStreams(LogicalPlan plan) {
    return plan.transformUpWithSubqueries(
        new AbstractPartialFunction<LogicalPlan, LogicalPlan>() {
          @Override
          public boolean isDefinedAt(LogicalPlan node) {
            return node instanceof UnresolvedRelation || node instanceof UnresolvedWith;
          }

          @Override
          public LogicalPlan apply(LogicalPlan node) {
            if (node instanceof UnresolvedRelation relation) {
              return relation.copy(relation.multipartIdentifier(), relation.options(), false);
            }
            // Common table expressions are not among a node's children.
            UnresolvedWith with = (UnresolvedWith) node;
            var tables =
                CollectionConverters.asJava(with.cteRelations()).stream()
                    .map(
                        cte ->
                            new Tuple3<>(
                                cte._1(), (SubqueryAlias) withoutStreams(cte._2()), cte._3()))
                    .toList();
            return with.copy(
                with.child(), CollectionConverters.asScala(tables).toSeq(), with.allowRecursion());
          }
        });
  }
}
