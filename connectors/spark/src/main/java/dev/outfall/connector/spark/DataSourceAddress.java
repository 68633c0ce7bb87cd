package dev.outfall.connector.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.connector.spark.internal.DataSources;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the options of a {@code spark} source or sink name.
 *
 * @param options for the data source, with its path among them
 * @param label says what is read or written, with no secret in it
 */
record DataSourceAddress(
    Optional<String> format, Optional<String> table, Map<String, String> options, String label) {
  static final Option<String> FORMAT =
      Option.of(
          "format",
          ValueType.TEXT,
          "The data source's short name or class, as in Spark's `format(...)`. Required unless"
              + " `table` is given.");
  static final Option<String> PATH =
      Option.of(
              "path",
              ValueType.TEXT,
              "Its path, which starts at the pipeline's folder if it is relative.")
          .alias("location");
  static final Option<String> TABLE =
      Option.of("table", ValueType.TEXT, "A table in one of Spark's catalogs.").alias("table.name");
  static final Option<String> OPTIONS =
      Option.of(
              "option.*", ValueType.ANY_TEXT, "An option for the data source, passed on as it is.")
          .secret(Option.Secrecy.CREDENTIALS_INSIDE);

  /**
   * The options with which data sources commonly say where their rows are. The others may change
   * freely.
   */
  private static final Pattern LOCATING =
      Pattern.compile(
          "(?i)paths?|subscribe|subscribePattern|assign|topics?|db?table|table|query|database|keyspace|collection|streamName");

  private static final Pattern SERVER =
      Pattern.compile("(?i)(.*\\.)?(ur[li]|host|port|servers|brokers|endpoint)");

  static DataSourceAddress of(Context context) {
    Options given = context.options();
    Optional<String> format = given.find(FORMAT);
    Optional<String> table = given.find(TABLE);
    if (format.isEmpty() && table.isEmpty()) {
      context.refuse(FORMAT, "it needs the option 'format' or 'table'", null);
    }
    format
        .flatMap(name -> DataSources.whyUnusable(context.spark(), name))
        .ifPresent(why -> context.refuse(FORMAT, why, "name its jar in --jars"));
    Map<String, String> options = new TreeMap<>(given.family(OPTIONS));
    List<String> label = new ArrayList<>(Stream.concat(format.stream(), table.stream()).toList());
    options.forEach(
        (name, value) -> {
          if (LOCATING.matcher(name).matches()) {
            label.add(name.toLowerCase(Locale.ROOT) + "=" + value);
          } else if (SERVER.matcher(name).matches()) {
            label.add(name.toLowerCase(Locale.ROOT) + "=#" + fingerprint(value));
          }
        });
    given
        .find(PATH)
        .map(context::locate)
        .ifPresent(
            path -> {
              options.put("path", new org.apache.hadoop.fs.Path(path.uri()).toString());
              label.add(path.label());
            });
    return new DataSourceAddress(format, table, options, String.join(" ", label));
  }

  /** Leaves credentials out, so that they may change. It is a hash, since some may be left in. */
  private static String fingerprint(String server) {
    String place = server.replaceFirst("(?s)[?;].*", "").replaceFirst("(?s).*@|.*?//", "");
    return UUID.nameUUIDFromBytes(place.getBytes(UTF_8)).toString().substring(0, 8);
  }

  @Override
  public String toString() {
    return label;
  }
}
