package dev.outfall.api.table;

import dev.outfall.api.Identifiers;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;

/** When two rows are the same row. Spark's own equality takes -0.0 for 0.0, and refuses maps. */
public final class RowIdentity {
  private static final Map<String, String> EVERY_DIGIT =
      Map.of(
          "timestampFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
          "timeZone",
          "UTC");

  private RowIdentity() {}

  /**
   * Returns values to group or join by, with null equal to null, that agree only for identical
   * values of a column.
   */
  public static List<Column> of(StructField field) {
    Column value = functions.col(Identifiers.quote(field.name()));
    if (isItself(field.dataType())) {
      return List.of(value);
    }
    return isFloating(field.dataType())
        ? List.of(value, functions.when(value.equalTo(0), value.cast(DataTypes.StringType)))
        : List.of(functions.to_json(functions.struct(value.as("value")), EVERY_DIGIT));
  }

  /**
   * Tells whether grouping by a value of this type neither changes it nor merges it with another.
   */
  public static boolean isItself(DataType type) {
    return !type.existsRecursively(part -> part instanceof MapType || isFloating(part));
  }

  private static boolean isFloating(DataType type) {
    return type.equals(DataTypes.DoubleType) || type.equals(DataTypes.FloatType);
  }
}
