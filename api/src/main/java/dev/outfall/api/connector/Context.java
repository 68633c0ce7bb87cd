package dev.outfall.api.connector;

import dev.outfall.api.RefusedException;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import java.nio.file.Path;
import java.time.ZoneId;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** What the engine gives a connector to set up one source or sink. It stays on the driver. */
public interface Context {
  /** Returns the name of the source or sink. */
  String name();

  /**
   * Returns the name that it had before any {@code renamed_from}. A default target that follows
   * from the name follows from this one.
   */
  default String firstName() {
    return name();
  }

  Options options();

  /**
   * Finds a path that a user wrote. A relative one starts at the pipeline's folder.
   *
   * @throws RefusedException if it is on a kind of file system that this version cannot use
   */
  Location locate(String path);

  /**
   * Finds a path that only a local disk can serve.
   *
   * @throws RefusedException if it is elsewhere
   */
  default Location locateLocally(String path) {
    Location location = locate(path);
    if (!location.isLocal()) {
      throw new RefusedException(location.label() + " must be on a local disk", null);
    }
    return location;
  }

  /** Returns the pipeline's folder, on the driver's machine. */
  Path folder();

  /** Returns the zone of times that are written without one. */
  ZoneId zone();

  /** Returns the pipeline's session, which may be kept in a transient field. */
  SparkSession spark();

  /**
   * Reports a problem with an option. Go on, so that every problem is reported at once: the engine
   * does not use what the connector then returns.
   */
  void refuse(Option<?> option, String message, @Nullable String hint);

  /** Reports, in the same way, a column whose name or type the connector cannot keep exactly. */
  void refuseColumn(String column, String reason, @Nullable String hint);
}
