package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.option.Option;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.spark.EmbeddedSpark;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * What planning needs from the world around a pipeline.
 *
 * @param parameters the values of {@code :name} in queries
 * @param console takes what console sinks print
 */
public record Workspace(
    Declarations declarations,
    Storage storage,
    SparkSession spark,
    Map<String, String> parameters,
    Consumer<String> console) {
  /** Gives a pipeline its own session, with its {@code SET spark.*} statements applied. */
  public static Workspace open(
      Declarations declarations,
      Storage storage,
      Function<Map<String, String>, SparkSession> startSpark,
      Map<String, String> overrides,
      Map<String, String> parameters,
      Consumer<String> console) {
    Map<String, String> chosen = new LinkedHashMap<>();
    declarations
        .settings()
        .options()
        .family(CommonOptions.SPARK)
        .forEach((name, value) -> chosen.put("spark." + name, value));
    chosen.putAll(overrides);
    Map<String, String> all = declarations.sparkSettings();
    // Settings that Spark can check one by one wait for the session, so that errors have a place.
    Predicate<String> isRuntime = Queries::isRuntimeSetting;
    chosen.forEach(
        (name, value) -> {
          declarations
              .secrets()
              .add(
                  value, Secrets.suggestsSecret(name) ? Option.Secrecy.WHOLE : Option.Secrecy.NONE);
          if (!isRuntime.test(name)) {
            all.put(name, value);
          }
        });
    SparkSession spark;
    try {
      spark = EmbeddedSpark.forPipeline(startSpark.apply(all));
    } catch (Exception e) {
      throw new RefusedException(
          "Spark cannot start: " + Queries.message(e), "check the spark.* settings", e);
    }
    chosen.keySet().removeIf(isRuntime.negate());
    chosen.forEach(
        (name, value) -> {
          try {
            spark.conf().set(name, value);
          } catch (IllegalArgumentException e) {
            Place place =
                declarations.pipeline().settings().stream()
                    .filter(setting -> setting.name().value().equals(name))
                    .map(setting -> setting.value().place())
                    .findFirst()
                    .orElse(new Place("--conf", "", 0, 0));
            declarations.problems().add(new Diagnostic(place, Queries.message(e), null));
          }
        });
    return new Workspace(declarations, storage, spark, parameters, console);
  }

  /** Opens one of the pipeline's tables for reading. */
  public StoredTable table(String name) {
    return declarations.tableFormat().open(storage.table(name), spark);
  }

  /** Returns the settings that may change what a query gives. */
  Map<String, String> querySettings() {
    Stream<String> chosen =
        declarations.settings().options().family(CommonOptions.SPARK).keySet().stream()
            .map(name -> "spark." + name)
            .filter(Queries::isRuntimeSetting);
    Map<String, String> settings = new TreeMap<>();
    Stream.concat(chosen, Stream.of("spark.sql.session.timeZone", "spark.sql.ansi.enabled"))
        .forEach(name -> settings.put(name, spark.conf().getOption(name).toString()));
    return settings;
  }

  /** Returns the name that was set, else the stored one, else the folder's. */
  public String pipelineName() throws IOException {
    Optional<String> stored = storage.pipelineName();
    Path folder = declarations.pipeline().folder().getFileName();
    return declarations
        .settings()
        .options()
        .find(CommonOptions.PIPELINE_NAME)
        .or(() -> stored)
        .orElse(Names.shorten(folder == null ? "pipeline" : folder.toString()));
  }
}
