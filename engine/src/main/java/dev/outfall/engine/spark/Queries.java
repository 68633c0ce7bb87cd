package dev.outfall.engine.spark;

import dev.outfall.api.RefusedException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;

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
    if (Plans.nodes(plan).stream().anyMatch(Queries::changesSomething)) {
      throw new RefusedException(
          "only a query can stand here", "write a SELECT; rows are written by sinks");
    }
    plan = Plans.rewrite(plan, Deduplication::ofParsed);
    if (!streaming) {
      plan = Plans.rewrite(plan, Queries::withoutStream);
    }
    if (!parameters.isEmpty()) {
      List<String> names = List.copyOf(parameters.keySet());
      List<Expression> values =
          names.stream()
              .<Expression>map(name -> Literal.create(parameters.get(name), DataTypes.StringType))
              .toList();
      plan = new NameParameterizedQuery(plan, Plans.seq(names), Plans.seq(values));
    }
    LogicalPlan analyzed = Plans.dataset(spark, plan).queryExecution().analyzed();
    return Plans.dataset(spark, Plans.rewrite(analyzed, Deduplication::ofAnalyzed));
  }

  /** Reads an interval of days or less, such as {@code INTERVAL 10 SECONDS}. */
  public static Optional<Duration> parseInterval(SparkSession spark, String interval) {
    try {
      return spark.sessionState().sqlParser().parseExpression(interval) instanceof Literal literal
              && literal.dataType() instanceof DayTimeIntervalType
          ? Optional.of(Duration.of((Long) literal.value(), ChronoUnit.MICROS))
          : Optional.empty();
    } catch (AnalysisException e) {
      return Optional.empty();
    }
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

  private static LogicalPlan withoutStream(LogicalPlan node) {
    return node instanceof UnresolvedRelation relation
        ? relation.copy(relation.multipartIdentifier(), relation.options(), false)
        : node;
  }
}
