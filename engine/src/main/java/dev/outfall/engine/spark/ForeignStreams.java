package dev.outfall.engine.spark;

import dev.outfall.api.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** The streams of a query that come from {@code readStream()}, and not from the pipeline. */
public final class ForeignStreams {
  /** How one of them is read. */
  public record Reading(String format, Map<String, String> options, StructType columns) {}

  private ForeignStreams() {}

  public static boolean areIn(Dataset<Row> query) {
    return !of(query.queryExecution().analyzed()).isEmpty();
  }

  /**
   * Describes each of them, in order.
   *
   * @throws RefusedException if one cannot be opened again from its description
   */
  public static List<Reading> readings(Dataset<Row> query) {
    return of(query.queryExecution().analyzed()).stream().map(ForeignStreams::reading).toList();
  }

  /** Returns the query with other rows in the place of each, by its number in that order. */
  public static Dataset<Row> replace(
      SparkSession spark, Dataset<Row> query, IntFunction<Dataset<Row>> rows) {
    LogicalPlan plan = query.queryExecution().analyzed();
    List<LogicalPlan> streams = of(plan);
    List<LogicalPlan> replacements =
        IntStream.range(0, streams.size())
            .mapToObj(
                i -> Plans.like(streams.get(i).output(), rows.apply(i).queryExecution().analyzed()))
            .toList();
    return Plans.dataset(
        spark,
        Plans.rewrite(
            plan, node -> streams.contains(node) ? replacements.get(streams.indexOf(node)) : node));
  }

  private static List<LogicalPlan> of(LogicalPlan plan) {
    return Plans.allNodes(plan).stream()
        .filter(
            node ->
                node.isStreaming()
                    && node.children().isEmpty()
                    && !node.nodeName().equals("CTERelationRef"))
        .filter(
            node ->
                !(node instanceof StreamingRelation stream
                    && stream.dataSource().className().equals(StreamInputs.class.getName())))
        .distinct()
        .toList();
  }

  private static Reading reading(LogicalPlan stream) {
    if (stream.output().exists(column -> MetadataAttribute.isValid(column.metadata()))) {
      throw new RefusedException(
          "it reads a hidden column of its stream, such as _metadata, which a source does not have",
          "leave that out, or write the stream with format(\"outfall\")");
    } else if (stream instanceof StreamingRelation older) {
      return new Reading(
          older.dataSource().className(),
          CollectionConverters.asJava(older.dataSource().options()),
          stream.schema());
    } else if (stream instanceof StreamingRelationV2 newer
        && newer.source().isDefined()
        && newer.identifier().isEmpty()) {
      return new Reading(
          newer.sourceName(), newer.extraOptions().asCaseSensitiveMap(), stream.schema());
    }
    throw new RefusedException(
        "it reads a stream that no format and options describe",
        "read it with readStream().format(...).load(), or declare a source and use a DatasetQuery");
  }
}
