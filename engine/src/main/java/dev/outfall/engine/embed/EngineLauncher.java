package dev.outfall.engine.embed;

import dev.outfall.api.model.Pipeline;
import dev.outfall.api.run.Inspection;
import dev.outfall.api.run.Launch;
import dev.outfall.api.run.Launcher;
import dev.outfall.api.run.PipelineRunner;
import dev.outfall.engine.Engine;
import dev.outfall.engine.EngineSettings;
import dev.outfall.engine.plan.Connectors;
import dev.outfall.engine.spark.EmbeddedSpark;
import dev.outfall.engine.storage.Locations;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the engine for the Java API. */
public final class EngineLauncher implements Launcher {
  private static final Logger LOG = LoggerFactory.getLogger("dev.outfall");

  @Override
  public PipelineRunner open(Pipeline pipeline, Launch launch) {
    return new EngineRunner(engine(GivenStreams.declareIn(pipeline), launch));
  }

  @Override
  public Inspection openJob(SparkSession spark, Map<String, String> options) {
    return new EngineRunner(new JobOptions(options).engine(spark));
  }

  @SuppressWarnings("SystemOut") // That is where a console sink prints.
  static Engine engine(Pipeline pipeline, Launch launch) {
    return new Engine(
        pipeline,
        new EngineSettings(
            launch.storage(),
            launch.variables(),
            System.getenv(),
            launch.spark().map(EngineLauncher::s3Settings).orElse(Map.of()),
            Connectors.load(launch.connectors()),
            settings -> launch.spark().orElseGet(() -> EmbeddedSpark.start(settings)),
            System.out::println,
            warning -> LOG.debug("{}", warning)));
  }

  /** Returns what the caller has told Hadoop about S3. */
  private static Map<String, String> s3Settings(SparkSession spark) {
    Configuration defaults = new Configuration();
    Map<String, String> settings = new HashMap<>();
    spark
        .sparkContext()
        .hadoopConfiguration()
        .getPropsWithPrefix(Locations.S3_PREFIX)
        .forEach(
            (name, value) -> {
              if (!value.equals(defaults.get(Locations.S3_PREFIX + name))) {
                settings.put("spark.hadoop." + Locations.S3_PREFIX + name, value);
              }
            });
    return settings;
  }
}
