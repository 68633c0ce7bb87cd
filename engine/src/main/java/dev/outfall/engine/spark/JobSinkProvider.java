package dev.outfall.engine.spark;

import dev.outfall.api.Identifiers;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.engine.embed.JobSink;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.StreamSinkProvider;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Lets any streaming query write to any sink, with {@code writeStream().format("outfall")}. */
public final class JobSinkProvider implements StreamSinkProvider, DataSourceRegister {
  @Override
  public String shortName() {
    return "outfall";
  }

  @Override
  public Sink createSink(
      SQLContext context,
      scala.collection.immutable.Map<String, String> given,
      Seq<String> partitionBy,
      org.apache.spark.sql.streaming.OutputMode outputMode) {
    Map<String, String> options =
        new HashMap<>(
            CollectionConverters.asJava(
                given instanceof CaseInsensitiveMap<String> anyCase
                    ? anyCase.originalMap()
                    : given));
    if (partitionBy.nonEmpty()) {
      options.put(
          "partition_by",
          Plans.list(partitionBy).stream()
              .map(Identifiers::quote)
              .collect(Collectors.joining(",")));
    }
    JobSink job =
        new JobSink(
            context.sparkSession(),
            options,
            OutputMode.valueOf(outputMode.toString().toUpperCase(Locale.ROOT)));
    return new Sink() {
      @Override
      public void addBatch(long batch, Dataset<Row> rows) {
        try {
          job.add(batch, rows);
        } catch (InterruptedException e) {
          // Spark takes this for the end of a query that is being stopped.
          throw new UncheckedIOException(new InterruptedIOException());
        }
      }

      @Override
      public String toString() {
        return "Outfall";
      }
    };
  }
}
