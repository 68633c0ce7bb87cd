package dev.outfall.api.run;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.spark.sql.SparkSession;

/**
 * The engine, as {@link Outfall} finds it with {@link ServiceLoader}. It is not for callers, and
 * may change in any release.
 */
public interface Launcher {
  PipelineRunner open(Pipeline pipeline, Launch launch);

  Inspection openJob(SparkSession spark, Map<String, String> options);

  static Launcher find() {
    return ServiceLoader.load(Launcher.class)
        .findFirst()
        .orElseThrow(
            () ->
                new RefusedException(
                    "Outfall's engine is not on the class path",
                    "depend on dev.outfall:outfall-all"));
  }
}
