package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.StructField;

/** Refuses a table that asks of its writers something that this sink does not do. */
final class WriterRules {
  private static final String CONSTRAINT = "delta.constraints.";
  private static final String RETENTION = "delta.setTransactionRetentionDuration";
  private static final Map<String, String> COLUMN_RULES =
      Map.of(
          "delta.invariants", "has an invariant",
          "delta.generationExpression", "is a generated column",
          "delta.identity.start", "is an identity column");

  /** Kernel would commit to these, but they want more of the data files. */
  private static final Pattern FILE_FEATURES =
      Pattern.compile("iceberg.*|materializePartitionColumns");

  private WriterRules() {}

  /**
   * Checks an existing table.
   *
   * @param features the names of the writer features in its protocol
   */
  static void check(TableDefinition table, Set<String> features) {
    for (String key : table.properties().keySet()) {
      if (key.startsWith(CONSTRAINT)) {
        throw new RefusedException(
            "the table has the CHECK constraint '"
                + key.substring(CONSTRAINT.length())
                + "', which this sink cannot enforce",
            "drop the constraint, or write to another table");
      }
    }
    if (table.properties().containsKey(RETENTION)) {
      throw new RefusedException(
          "the table sets " + RETENTION + ", which would expire the sink's receipts",
          "unset that property");
    }
    for (StructField field : Fields.all(table.schema()).toList()) {
      COLUMN_RULES.forEach(
          (key, rule) -> {
            if (field.metadata().contains(key)) {
              throw unsupported("the table's column '" + field.name() + "' " + rule);
            }
          });
    }
    for (StructField column : table.schema().fields()) {
      if (table.isPartitionColumn(column.name()) && !PartitionValues.canHold(column.dataType())) {
        throw unsupported(
            "the table is partitioned by column '"
                + column.name()
                + "' of type "
                + column.dataType().sql());
      }
    }
    for (String feature : features) {
      if (FILE_FEATURES.matcher(feature).matches()) {
        throw unsupported("the table has the feature " + feature);
      }
    }
  }

  /** Checks a table that is to lose rows. */
  static void checkRemovals(TableDefinition table) {
    if (table.hasProperty(TableProperties.APPEND_ONLY, "true")) {
      throw new RefusedException(
          "the table sets "
              + TableProperties.APPEND_ONLY
              + ", so its rows cannot be replaced or deleted",
          "unset that property, or write to another table");
    }
  }

  /** Checks a table whose files are to be written again, which must lose nothing of them. */
  static void checkRewrites(TableDefinition table) {
    if (table.hasProperty("delta.enableRowTracking", "true")) {
      throw new RefusedException(
          "the table has row tracking, and replacing or deleting rows would give others new ids",
          "set delta.enableRowTracking to false, or write to another table");
    }
    for (StructField column : table.schema().fields()) {
      if (!TableWriter.canWrite(column.dataType())) {
        throw new RefusedException(
            "replacing or deleting rows cannot keep the table's column '"
                + column.name()
                + "' of type "
                + column.dataType().sql(),
            "write to another table");
      }
    }
  }

  private static RefusedException unsupported(String fact) {
    return new RefusedException(
        fact + ", which this sink does not support", "write to another table");
  }
}
