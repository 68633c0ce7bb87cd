package dev.outfall.formats.encode;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Some of a row's columns, in a chosen order.
 *
 * @param row all the columns
 * @param positions where each chosen column is in the row
 */
public record Selection(StructType row, List<Integer> positions) implements Serializable {
  public Selection {
    positions = List.copyOf(positions);
  }

  public static Selection all(StructType row) {
    return new Selection(row, IntStream.range(0, row.size()).boxed().toList());
  }

  /** Chooses columns by their exact names. */
  public static Selection of(StructType row, List<String> names) {
    return new Selection(row, names.stream().map(row::fieldIndex).toList());
  }

  /** Returns the columns that are not chosen, in the row's order. */
  public Selection rest() {
    return new Selection(
        row, all(row).positions.stream().filter(index -> !positions.contains(index)).toList());
  }

  public StructType columns() {
    StructField[] fields = row.fields();
    return new StructType(positions.stream().map(i -> fields[i]).toArray(StructField[]::new));
  }

  /** Returns a copy of the positions for use on each row. */
  public int[] indexes() {
    return positions.stream().mapToInt(Integer::intValue).toArray();
  }
}
