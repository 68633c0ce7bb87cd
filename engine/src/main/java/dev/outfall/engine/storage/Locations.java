package dev.outfall.engine.storage;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the paths that users write: on a local disk, or on S3.
 *
 * @param folder where relative paths start
 * @param s3 Hadoop's {@code fs.s3a.*} settings, which may hold secrets
 */
public record Locations(Path folder, Map<String, String> s3) {
  public static final String S3_PREFIX = "fs.s3a.";
  private static final String HADOOP = "spark.hadoop.";
  private static final Pattern S3_ADDRESS = Pattern.compile("(?is)s3a?://([^/]*)/*(.*)");

  /**
   * The engine waits out an outage itself, and says so, where Hadoop would go on in silence for
   * minutes.
   */
  private static final Map<String, String> S3_DEFAULTS =
      Map.of(
          "fs.s3a.attempts.maximum",
          "2",
          "fs.s3a.retry.limit",
          "2",
          "fs.s3a.connection.establish.timeout",
          "15s");

  /** Takes S3's settings from Spark's, which win over those that {@code spark-submit} has set. */
  public static Locations of(Path folder, Map<String, String> sparkSettings) {
    Map<String, String> all = new HashMap<>();
    System.getProperties()
        .stringPropertyNames()
        .forEach(name -> all.put(name, System.getProperty(name, "")));
    all.putAll(sparkSettings);
    Map<String, String> s3 = new HashMap<>(S3_DEFAULTS);
    all.forEach(
        (name, value) -> {
          if (name.startsWith(HADOOP + S3_PREFIX)) {
            s3.put(name.substring(HADOOP.length()), value);
          }
        });
    return new Locations(folder, Map.copyOf(s3));
  }

  public static boolean isRemote(String written) {
    return S3_ADDRESS.matcher(written).matches();
  }

  public Location locate(String written) {
    Matcher address = S3_ADDRESS.matcher(written);
    if (!address.matches()) {
      return LocalLocation.locate(folder, written);
    } else if (!address.group(1).matches("[\\w.-]+")) {
      throw new RefusedException(
          "an address on S3 must start with its bucket alone, as in s3://bucket/folder",
          "give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    return new S3Location(new S3Location.Bucket(address.group(1), s3), "")
        .resolve(address.group(2));
  }

  /** Finds a path that keeps its whole name in messages. */
  public Location locateInFull(String written) {
    Location location = locate(written);
    return location.isLocal() ? LocalLocation.of(Path.of(location.uri())) : location;
  }

  /** Leaves the settings out, since they may be secrets. */
  @Override
  public String toString() {
    return folder.toString();
  }
}
