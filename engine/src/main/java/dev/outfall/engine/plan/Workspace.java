package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.OutfallException;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.spark.Cluster;
import dev.outfall.engine.spark.EmbeddedSpark;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.storage.Locations;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * What planning needs from the world around a pipeline.
 *
 * @param localPaths collects those that connectors look up
 * @param parameters the values of {@code :name} in queries
 * @param console takes what console sinks print
 */
public record Workspace(
    Declarations declarations,
    Storage storage,
    Locations locations,
    Set<Location> localPaths,
    SparkSession spark,
    Map<String, String> parameters,
    Consumer<String> console) {
  /** Gives a pipeline its own session, with the Spark settings that were chosen for it. */
  public static Workspace open(
      Declarations declarations,
      Storage storage,
      Locations locations,
      Function<Map<String, String>, SparkSession> startSpark,
      Map<String, String> sparkSettings,
      Map<String, String> parameters,
      Consumer<String> console) {
    Map<String, String> chosen = new LinkedHashMap<>(sparkSettings);
    Map<String, String> all = declarations.sparkSettings();
    locations.s3().forEach((name, value) -> all.put("spark.hadoop." + name, value));
    // Settings that Spark can check one by one wait for the session, so that errors have a place.
    Predicate<String> isRuntime = Queries::isRuntimeSetting;
    chosen.forEach(
        (name, value) -> {
          if (!isRuntime.test(name)) {
            all.put(name, value);
          }
        });
    SparkSession spark;
    try {
      spark = EmbeddedSpark.forPipeline(startSpark.apply(all));
    } catch (OutfallException e) {
      throw e;
    } catch (Exception e) {
      throw new RefusedException(
          "Spark cannot start: " + Queries.message(e), "check the spark.* settings", e);
    }
    // Spark may have been running already, and a session can still take these.
    locations.s3().forEach(spark.conf()::set);
    chosen
        .keySet()
        .removeIf(name -> !isRuntime.test(name) && !name.startsWith("spark.sql.catalog."));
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
    return new Workspace(
        declarations,
        storage,
        locations,
        ConcurrentHashMap.newKeySet(),
        spark,
        parameters,
        console);
  }

  /** Finds a path that a user wrote. */
  Location locate(String path) {
    Location location = locations.locate(path);
    declarations.checkReachable("", location, spark.sparkContext().isLocal());
    if (location.isLocal()) {
      localPaths.add(location);
    }
    return location;
  }

  /** Checks, once the pipeline is planned, that a cluster's executors have its local paths. */
  public void checkSharedDisk() throws IOException {
    if (!spark.sparkContext().isLocal()) {
      declarations.checkReachable("the storage ", storage.root(), false);
      Cluster.checkShared(
          spark,
          Stream.concat(Stream.of(storage.root()).filter(Location::isLocal), localPaths.stream())
              .toList());
    }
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
