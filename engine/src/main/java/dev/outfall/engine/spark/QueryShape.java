package dev.outfall.engine.spark;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.OutputMode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnsupportedOperationChecker;
import org.apache.spark.sql.catalyst.expressions.CurrentTime;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Now;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.streaming.InternalOutputModes;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;

/** What the planner needs to know of a streaming query. */
public final class QueryShape {
  private final LogicalPlan analyzed;
  private final LogicalPlan inlined;

  public QueryShape(Dataset<Row> query) {
    analyzed = query.queryExecution().analyzed();
    inlined = Plans.inlined(query);
  }

  /** Returns the source of each input, in the order in which Spark numbers them. */
  public List<String> sources() {
    return sourceNames(Plans.nodes(analyzed).stream().distinct());
  }

  /** Tells whether the query reads one of its sources in more than one place. */
  public boolean repeatsASource() {
    List<String> reads = sourceNames(Plans.nodes(inlined).stream());
    return Set.copyOf(reads).size() < reads.size();
  }

  public boolean aggregates() {
    return Plans.nodes(inlined).stream().anyMatch(Plans::isStreamingAggregate);
  }

  /** Tells whether every aggregate has groups that the watermark closes. */
  public boolean closesItsGroups() {
    return groupings().allMatch(groups -> groups.stream().anyMatch(Plans::isEventTime));
  }

  /** Tells whether rows can come too late for one of its stateful operators. */
  public boolean hasDeadline() {
    return Plans.nodes(inlined).stream()
        .filter(Plans::isStateful)
        .flatMap(operator -> Plans.nodes(operator).stream())
        .anyMatch(EventTimeWatermark.class::isInstance);
  }

  public boolean hasSessions() {
    return groupings().flatMap(List::stream).anyMatch(Plans::isSession);
  }

  /** Returns the last step that gives each key one row, if there is one. */
  public Optional<Grouping> grouping() {
    return Grouping.of(inlined);
  }

  /** Names a step that does not pass each input's rows on, one by one and in order. */
  public Optional<String> firstReordering() {
    return Plans.nodes(inlined).stream()
        .filter(node -> node.isStreaming() && !keepsOrder(node))
        .map(QueryShape::name)
        .findFirst();
  }

  public boolean unitesStreams() {
    return Plans.nodes(inlined).stream()
        .anyMatch(node -> node instanceof Union && node.isStreaming());
  }

  /**
   * Checks that the query can run, and gives the same state when a batch is replayed.
   *
   * @throws AnalysisException if Spark cannot run it in this mode
   * @throws RefusedException if it would run, but give wrong rows
   */
  public void check(OutputMode mode) throws AnalysisException {
    List<LogicalPlan> nodes = Plans.nodes(inlined);
    if (nodes.stream().anyMatch(node -> node instanceof Window && node.isStreaming())) {
      throw new RefusedException(
          "a function with OVER cannot run on a stream",
          "GROUP BY window(time, '10 minutes') aggregates by time, and "
              + Deduplication.SHAPE
              + " keeps one row of each key");
    }
    UnsupportedOperationChecker.checkForStreaming(
        analyzed, InternalOutputModes.apply(mode.toString()));
    if (nodes.stream()
        .flatMap(Plans::parts)
        .anyMatch(part -> part.prettyName().startsWith("input_file_"))) {
      throw new RefusedException(
          "input_file_name() and its like would always be empty",
          "a source gives only its columns");
    }
    for (LogicalPlan node : nodes) {
      if (Plans.isStateful(node)) {
        checkInput(node, mode);
      }
    }
  }

  private static void checkInput(LogicalPlan operator, OutputMode mode) {
    Optional<Expression> random =
        Plans.nodes(operator).stream()
            .flatMap(Plans::parts)
            .filter(QueryShape::changesOnReplay)
            .findFirst();
    if (random.isPresent()) {
      throw new RefusedException(
          random.get().prettyName()
              + "() feeds a stateful operator, and would give it other values after a crash",
          "compute it afterwards, in an outer query; or before, in a streaming table");
    }
    Optional<Expression> collated =
        Plans.list(
                operator instanceof Aggregate aggregate
                    ? aggregate.groupingExpressions()
                    : operator.expressions())
            .stream()
            .filter(key -> !UnsafeRowUtils.isBinaryStable(key.dataType()))
            .findFirst();
    if (collated.isPresent()) {
      throw new RefusedException(
          "state cannot be kept by "
              + StateLayout.spell(collated.get())
              + ", which has a collation",
          "use lower(...) in place of COLLATE");
    }
    if (mode != OutputMode.APPEND
        && Plans.distinctBy(operator).isPresent()
        && Plans.nodes(operator).stream().anyMatch(Plans::isStreamingAggregate)) {
      throw new RefusedException(
          "duplicates cannot be removed from the rows of an aggregate that still change",
          "remove them before the GROUP BY");
    }
  }

  private static boolean changesOnReplay(Expression part) {
    // Spark fixes current_timestamp() for a batch, but not now() or current_time().
    return part instanceof Now || part instanceof CurrentTime || Plans.isRandom(part);
  }

  /** Tells whether a node hands on its one input's rows as they are. */
  static boolean isTransparent(LogicalPlan node) {
    return node instanceof SubqueryAlias
        || node instanceof View
        || node instanceof ResolvedHint
        || node instanceof EventTimeWatermark;
  }

  private static boolean keepsOrder(LogicalPlan node) {
    return isTransparent(node)
        || node instanceof StreamingRelation
        || node instanceof Project
        || node instanceof Filter
        || node instanceof Generate
        || node.nodeName()
            .matches(
                "TypedFilter|DeserializeToObject|MapElements|MapPartitions|SerializeFromObject|CollectMetrics")
        || node instanceof LateralJoin
        || node instanceof Expand
        || node instanceof Union
        || (node instanceof Join && !Plans.isStateful(node));
  }

  /** Names a step as a user wrote it. */
  static String name(LogicalPlan node) {
    return switch (node.nodeName()) {
      case "Aggregate" -> "GROUP BY";
      case "Deduplicate", "DeduplicateWithinWatermark" -> "removal of duplicates";
      case "GlobalLimit", "LocalLimit" -> "LIMIT";
      case "Sort" -> "ORDER BY";
      case "Generate" -> "explode";
      case "Window" -> "function with OVER";
      case "UnionLoop", "WithCTE" -> "recursive query";
      default -> node.nodeName().toUpperCase(Locale.ROOT);
    };
  }

  private Stream<List<Expression>> groupings() {
    return Plans.nodes(inlined).stream()
        .filter(Plans::isStreamingAggregate)
        .map(node -> Plans.list(((Aggregate) node).groupingExpressions()));
  }

  private static List<String> sourceNames(Stream<LogicalPlan> nodes) {
    return nodes
        .filter(StreamingRelation.class::isInstance)
        .map(node -> ((StreamingRelation) node).sourceName())
        .toList();
  }
}
