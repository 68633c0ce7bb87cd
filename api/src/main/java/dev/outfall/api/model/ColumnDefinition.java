package dev.outfall.api.model;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;

/** A declared column, with its type in Spark SQL's spelling. */
public record ColumnDefinition(Text name, Text type, boolean nullable, Optional<String> comment) {
  /**
   * Declares Spark's columns.
   *
   * @param placing gives a name or type its place
   */
  public static List<ColumnDefinition> allOf(StructType columns, Function<String, Text> placing) {
    return Arrays.stream(columns.fields())
        .map(
            column ->
                new ColumnDefinition(
                    placing.apply(column.name()),
                    placing.apply(column.dataType().sql()),
                    column.nullable(),
                    Optional.of(column.metadata())
                        .filter(notes -> notes.contains("comment"))
                        .map(notes -> notes.getString("comment"))))
        .toList();
  }
}
