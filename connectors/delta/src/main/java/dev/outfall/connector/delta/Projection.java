package dev.outfall.connector.delta;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.map_from_arrays;
import static org.apache.spark.sql.functions.map_keys;
import static org.apache.spark.sql.functions.map_values;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.when;

import dev.outfall.api.Identifiers;
import dev.outfall.api.RefusedException;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * Brings a table's rows into other columns, found by name at any depth. A missing one is null, and
 * no value is changed: one that its type cannot hold fails the query.
 */
final class Projection {
  private Projection() {}

  static Dataset<Row> select(Dataset<Row> rows, StructType wanted) {
    return rows.schema().equals(wanted) ? rows : rows.select(columns(rows.schema(), wanted));
  }

  static Column[] columns(StructType stored, StructType wanted) {
    return fields("", stored, wanted.asNullable(), Projection::named);
  }

  static Column named(String name) {
    return col(Identifiers.quote(name));
  }

  private static Column[] fields(
      String prefix, StructType stored, StructType wanted, Function<String, Column> byName) {
    return Arrays.stream(wanted.fields())
        .map(
            field ->
                Fields.find(stored, field.name())
                    .map(
                        match ->
                            convert(
                                prefix + field.name(),
                                byName.apply(match.name()),
                                match.dataType(),
                                field.dataType()))
                    .orElse(lit(null))
                    .cast(field.dataType())
                    .as(field.name()))
        .toArray(Column[]::new);
  }

  private static Column convert(String path, Column value, DataType stored, DataType wanted) {
    if (DataType.equalsIgnoreNullability(stored, wanted) || Widths.holds(wanted, stored)) {
      return value;
    }
    if (stored instanceof StructType from && wanted instanceof StructType to) {
      return when(value.isNotNull(), struct(fields(path + ".", from, to, value::getField)));
    }
    if (stored instanceof ArrayType from && wanted instanceof ArrayType to) {
      return convertEach(path, value, from.elementType(), to.elementType());
    }
    if (stored instanceof MapType from && wanted instanceof MapType to) {
      return map_from_arrays(
          convertEach(path, map_keys(value), from.keyType(), to.keyType()),
          convertEach(path, map_values(value), from.valueType(), to.valueType()));
    }
    if (!Widths.holds(stored, wanted)) {
      throw new RefusedException(
          "cannot read column '"
              + path
              + "' as "
              + wanted.sql()
              + ": the table has "
              + stored.sql(),
          "cast it in the query");
    }
    Column narrowed = value.try_cast(wanted);
    return when(narrowed.try_cast(stored).eqNullSafe(value), narrowed)
        .otherwise(
            raise_error(
                lit(
                    "the table's column '"
                        + path
                        + "' holds a value that does not fit "
                        + wanted.sql())));
  }

  private static Column convertEach(String path, Column array, DataType stored, DataType wanted) {
    return transform(array, (Column element) -> convert(path, element, stored, wanted));
  }
}
