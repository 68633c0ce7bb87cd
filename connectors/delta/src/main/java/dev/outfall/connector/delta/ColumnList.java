package dev.outfall.connector.delta;

import dev.outfall.api.Spelling;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Checks the columns that a user names to partition or cluster by, and finds their exact names. */
final class ColumnList {
  /** Takes a problem with a column. */
  interface Refusal {
    void refuse(String column, String reason, @Nullable String hint);
  }

  private ColumnList() {}

  static List<String> forPartitions(StructType columns, List<String> written, Refusal refusal) {
    List<String> names = resolve("partition", columns, written, refusal);
    if (!names.isEmpty() && names.size() == columns.size()) {
      refusal.refuse(names.get(0), "cannot partition by every column", "leave at least one out");
    }
    return names;
  }

  static List<String> forClusters(StructType columns, List<String> written, Refusal refusal) {
    return resolve("cluster", columns, written, refusal);
  }

  private static List<String> resolve(
      String verb, StructType columns, List<String> written, Refusal refusal) {
    List<String> names = new ArrayList<>();
    for (String name : written) {
      StructField column = Fields.find(columns, name).orElse(null);
      if (column == null) {
        refusal.refuse(
            name,
            "there is no column '" + name + "' to " + verb + " by",
            Spelling.hint(name, List.of(columns.fieldNames())));
      } else if (names.contains(column.name())) {
        refusal.refuse(name, "column '" + name + "' is named twice", "name it once");
      } else if (!PartitionValues.canHold(column.dataType())) {
        refusal.refuse(
            name,
            "cannot " + verb + " by column '" + name + "' of type " + column.dataType().sql(),
            verb + " by text, a number, a boolean, a date or a timestamp");
      } else {
        names.add(column.name());
      }
    }
    return List.copyOf(names);
  }
}
