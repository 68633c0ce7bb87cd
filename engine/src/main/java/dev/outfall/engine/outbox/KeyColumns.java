package dev.outfall.engine.outbox;

import dev.outfall.api.row.Values;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The columns of a key, as they lie in a row. */
public final class KeyColumns {
  private final List<String> names;
  private final int[] positions;

  public KeyColumns(StructType columns, List<String> names) {
    this.names = names;
    this.positions = names.stream().mapToInt(columns::fieldIndex).toArray();
  }

  /** Returns the name of one that is null in a row, or null if the key is whole. */
  public @Nullable String firstNull(Values row) {
    for (int i = 0; i < positions.length; i++) {
      if (row.isNull(positions[i])) {
        return names.get(i);
      }
    }
    return null;
  }
}
