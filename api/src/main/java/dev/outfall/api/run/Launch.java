package dev.outfall.api.run;

import dev.outfall.api.connector.Connector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/**
 * What a pipeline gets from outside its own declarations. Like {@link Launcher}, it is not for
 * callers, and may change in any release.
 *
 * @param storage a path that starts at the pipeline's folder, or an address on S3
 * @param spark the caller's session; without one, Outfall starts its own
 * @param connectors besides those on the class path
 */
public record Launch(
    String storage,
    Map<String, String> variables,
    Optional<SparkSession> spark,
    List<Connector> connectors) {
  /** Leaves the variables out, since they may be secrets. */
  @Override
  public String toString() {
    return storage;
  }
}
