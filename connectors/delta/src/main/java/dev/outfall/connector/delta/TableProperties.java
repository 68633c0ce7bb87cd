package dev.outfall.connector.delta;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.RefusedException;
import dev.outfall.api.table.TableLayout;
import io.delta.kernel.internal.util.IntervalParserUtils;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The properties of a pipeline's own tables: those that a user may set, and Outfall's. */
final class TableProperties {
  static final String CHANGE_FEED = "delta.enableChangeDataFeed";
  static final String APPEND_ONLY = "delta.appendOnly";
  static final String FILE_RETENTION = "delta.deletedFileRetentionDuration";
  static final String LOG_RETENTION = "delta.logRetentionDuration";

  /** Marks a table that Outfall compacts and vacuums. */
  static final String MAINTAINED = "outfall.maintained";

  /** A JSON array. Delta's own record of it would keep clients from writing to the table. */
  static final String CLUSTER_BY = "outfall.clusterBy";

  private static final String LOG_EXPIRY = "delta.enableExpiredLogCleanup";
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Rule(String key, String expected, Predicate<String> test) {
    static Rule oneOf(String key, String... values) {
      return new Rule(key, String.join(" or ", values), List.of(values)::contains);
    }

    static Rule interval(String key) {
      return new Rule(key, "a time such as 'interval 2 days'", TableProperties::isInterval);
    }
  }

  private TableProperties() {}

  /**
   * Returns the properties that a layout asks for.
   *
   * @param clusterBy the columns' exact names
   * @throws RefusedException naming a property that would not be honoured
   */
  static Map<String, String> of(TableLayout layout, List<String> clusterBy) {
    Map<String, String> properties = new HashMap<>();
    layout.properties().forEach((key, value) -> accept(key, value, layout, properties));
    properties.put(MAINTAINED, "true");
    properties.put(LOG_EXPIRY, "false");
    if (layout.takesDeletes()) {
      properties.put(CHANGE_FEED, "true");
    }
    if (!clusterBy.isEmpty()) {
      properties.put(CLUSTER_BY, JSON.valueToTree(clusterBy).toString());
    }
    return properties;
  }

  private static void accept(
      String key, String value, TableLayout layout, Map<String, String> accepted) {
    String lowerKey = key.toLowerCase(Locale.ROOT);
    if (lowerKey.startsWith("outfall.")) {
      throw new RefusedException(
          "the table property '" + key + "' is Outfall's own", "choose another name");
    }
    if (!lowerKey.startsWith("delta.")) {
      accepted.put(key, value);
      return;
    }
    List<Rule> rules = rules(layout.takesDeletes());
    Rule rule =
        rules.stream()
            .filter(known -> known.key().equalsIgnoreCase(key))
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "the table property '" + key + "' is not supported",
                        "leave it out; these are: "
                            + rules.stream().map(Rule::key).collect(Collectors.joining(", "))));
    String setting = value.strip().toLowerCase(Locale.ROOT);
    if (!rule.test().test(setting)) {
      throw new RefusedException(
          "the table property '" + key + "' cannot be '" + value + "' here",
          "set it to " + rule.expected() + ", or leave it out");
    }
    // A feature belongs in the protocol, which gets it as soon as a column needs it.
    if (!lowerKey.startsWith("delta.feature.")) {
      accepted.put(rule.key(), setting);
    }
  }

  private static List<Rule> rules(boolean takesDeletes) {
    return List.of(
        takesDeletes ? Rule.oneOf(APPEND_ONLY, "false") : Rule.oneOf(APPEND_ONLY, "true", "false"),
        takesDeletes ? Rule.oneOf(CHANGE_FEED, "true") : Rule.oneOf(CHANGE_FEED, "true", "false"),
        Rule.interval(FILE_RETENTION),
        Rule.interval(LOG_RETENTION),
        new Rule(
            "delta.checkpointInterval",
            "a whole number from 1",
            value -> value.matches("[1-9]\\d{0,8}")),
        new Rule(
            "delta.dataSkippingNumIndexedCols",
            "a whole number from -1",
            value -> value.matches("-1|\\d{1,9}")),
        Rule.oneOf(ColumnMapping.MODE, "name"),
        Rule.oneOf(SchemaMerge.WIDENING, "true", "false"),
        Rule.oneOf("delta.enableDeletionVectors", "false"),
        Rule.oneOf("delta.autoOptimize.autoCompact", "true"),
        Rule.oneOf("delta.autoOptimize.optimizeWrite", "true", "false"),
        Rule.oneOf("delta.feature.timestampNtz", "supported"));
  }

  private static boolean isInterval(String text) {
    try {
      return IntervalParserUtils.safeParseIntervalAsMillis(text) >= 0;
    } catch (RuntimeException e) {
      return false;
    }
  }

  static Optional<Duration> interval(TableDefinition table, String key) {
    return Optional.ofNullable(table.properties().get(key))
        .map(text -> Duration.ofMillis(IntervalParserUtils.safeParseIntervalAsMillis(text)));
  }

  /** Returns the columns by which a file's rows are sorted. With none, rows keep their order. */
  static List<String> sortColumns(TableDefinition table) {
    try {
      String[] clusterBy =
          JSON.readValue(table.properties().getOrDefault(CLUSTER_BY, "[]"), String[].class);
      return Stream.concat(table.partitionColumns().stream(), Arrays.stream(clusterBy))
          .distinct()
          .toList();
    } catch (JsonProcessingException e) {
      throw new RefusedException("cannot read the table's property " + CLUSTER_BY, "unset it", e);
    }
  }
}
