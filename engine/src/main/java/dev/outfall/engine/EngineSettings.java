package dev.outfall.engine;

import dev.outfall.engine.plan.Connectors;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/**
 * What a pipeline gets from outside its own text.
 *
 * @param storage an absolute path, or an address on S3
 * @param variables for {@code ${NAME}} in options, where they win over the environment, and for
 *     {@code :name} in queries
 * @param sparkSettings win over the pipeline's {@code SET} statements
 * @param startSpark is given the settings that Spark must start with
 * @param console takes what console sinks print
 * @param warnings takes what the user should know while a run goes on
 */
public record EngineSettings(
    String storage,
    Map<String, String> variables,
    Map<String, String> environment,
    Map<String, String> sparkSettings,
    Connectors connectors,
    Function<Map<String, String>, SparkSession> startSpark,
    Consumer<String> console,
    Consumer<String> warnings) {
  public EngineSettings withStorage(Path folder) {
    return new EngineSettings(
        folder.toAbsolutePath().toString(),
        variables,
        environment,
        sparkSettings,
        connectors,
        startSpark,
        console,
        warnings);
  }
}
