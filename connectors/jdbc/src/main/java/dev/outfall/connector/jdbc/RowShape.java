package dev.outfall.connector.jdbc;

import dev.outfall.api.sink.Mode;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * What a sink's rows are, and what they do to the table.
 *
 * @param key the exact names of the key's columns, if there is a key
 */
record RowShape(StructType columns, Mode mode, List<String> key) implements Serializable {
  RowShape {
    key = List.copyOf(key);
  }
}
