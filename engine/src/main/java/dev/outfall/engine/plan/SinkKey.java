package dev.outfall.engine.plan;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Settles a sink's key. */
final class SinkKey {
  private SinkKey() {}

  /**
   * Returns the key, spelled as in the sink's columns.
   *
   * @param natural what to take without {@code primary_key}
   * @param given the query's own columns
   * @throws RefusedException if it is no key of this sink
   */
  static List<String> of(
      SinkFactory sink, List<String> natural, StructType given, StructType columns) {
    Optional<List<String>> written = sink.declared().options().find(CommonOptions.PRIMARY_KEY);
    if (written.isPresent() && sink.mode() == Mode.OVERWRITE) {
      throw new RefusedException("type = 'overwrite' has no use for a key", "remove primary_key");
    }
    return resolve("primary_key", written.orElse(natural), given).stream()
        .map(name -> Columns.find(columns, name).orElseThrow().name())
        .toList();
  }

  /** Returns the exact names of the columns that a clause makes a key of. */
  static List<String> resolve(String clause, List<String> names, StructType given) {
    List<String> key = new ArrayList<>();
    for (String name : names) {
      StructField column = Columns.require(clause, given, name);
      if (column.dataType().existsRecursively(MapType.class::isInstance)) {
        throw new RefusedException(
            "column '" + name + "' holds a MAP, and so cannot be part of a key", null);
      }
      if (key.contains(column.name())) {
        throw new RefusedException(clause + " names '" + name + "' twice", null);
      }
      key.add(column.name());
    }
    return List.copyOf(key);
  }
}
