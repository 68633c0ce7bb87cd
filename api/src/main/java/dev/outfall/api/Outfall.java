package dev.outfall.api;

import dev.outfall.api.build.PipelineBuilder;
import dev.outfall.api.run.Inspection;
import dev.outfall.api.run.Launcher;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Where Java code starts. */
public final class Outfall {
  private Outfall() {}

  /**
   * Starts declaring a pipeline. Relative paths start at the folder, and its name is the pipeline's
   * unless another is set.
   */
  public static PipelineBuilder pipeline(Path folder) {
    return new PipelineBuilder(folder);
  }

  /**
   * Looks at the sink of a Structured Streaming job that writes with {@code format("outfall")}.
   *
   * @param options those of its {@code writeStream()}, with {@code checkpointLocation}
   */
  public static Inspection job(SparkSession spark, Map<String, String> options) {
    return Launcher.find().openJob(spark, options);
  }
}
