package dev.outfall.engine.spark;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.execution.streaming.Offset;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.execution.streaming.runtime.SerializedOffset;
import org.apache.spark.sql.sources.StreamSourceProvider;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;

/**
 * Presents Outfall's sources to Spark as streams. Spark gets only a source's name, so no option,
 * and thus no secret, reaches its plans, logs or checkpoint.
 */
public final class StreamInputs implements StreamSourceProvider {
  static final String SOURCE = "source";
  private static final String FLOW = "outfall.flow";
  private static final Map<String, StreamInput.Opener> OPENERS = new ConcurrentHashMap<>();

  /** Returns the stream of a source, for queries to be planned on. */
  public static Dataset<Row> stream(SparkSession spark, String source, StructType columns) {
    return spark
        .readStream()
        .format(StreamInputs.class.getName())
        .schema(columns.asNullable())
        .option(SOURCE, source)
        .load();
  }

  /** Serves the inputs of the query that this thread starts next, until the result is closed. */
  public static Closeable serve(SparkSession spark, StreamInput.Opener opener) {
    String token = UUID.randomUUID().toString();
    OPENERS.put(token, opener);
    // The query's own thread inherits local properties.
    spark.sparkContext().setLocalProperty(FLOW, token);
    return () -> OPENERS.remove(token);
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context,
      Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> options) {
    return new Tuple2<>(options.apply(SOURCE), schema.get());
  }

  @Override
  public Source createSource(
      SQLContext context,
      String statePath,
      Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> options) {
    StreamInput.Opener opener =
        requireNonNull(OPENERS.get(context.sparkContext().getLocalProperty(FLOW)));
    int index = Integer.parseInt(statePath.substring(statePath.lastIndexOf('/') + 1));
    return new Adapter(
        context.sparkSession(), schema.get(), opener.open(index, options.apply(SOURCE)));
  }

  private record Adapter(SparkSession spark, StructType schema, StreamInput input)
      implements Source, SupportsTriggerAvailableNow {
    @Override
    public @Nullable Offset latestOffset(
        org.apache.spark.sql.connector.read.streaming.@Nullable Offset start, ReadLimit limit) {
      OptionalLong batch = input.advance();
      return batch.isEmpty() ? null : new SerializedOffset(String.valueOf(batch.getAsLong()));
    }

    @Override
    public Dataset<Row> getBatch(Option<Offset> start, Offset end) {
      return input.read(Long.parseLong(end.json())).frame(spark, schema, true);
    }

    @Override
    public void prepareForTriggerAvailableNow() {
      // A feed that is not continuous fixes its own end when it opens.
    }

    @Override
    public Option<Offset> getOffset() {
      throw new IllegalStateException("Cannot be called: Spark prefers latestOffset");
    }

    @Override
    public void stop() {
      input.close();
    }
  }
}
