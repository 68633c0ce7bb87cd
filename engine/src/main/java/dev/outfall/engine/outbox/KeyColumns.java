package dev.outfall.engine.outbox;

import dev.outfall.api.row.Values;
import dev.outfall.api.sink.ChangeEvents;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The columns of a key, as they lie in a row. */
public final class KeyColumns {
  private final List<String> names;
  private final boolean inEvents;
  private final int[] positions;
  private final RowHasher hasher;

  /**
   * Finds the columns.
   *
   * @param inEvents whether the rows are {@link ChangeEvents}
   */
  public KeyColumns(StructType columns, List<String> names, boolean inEvents) {
    this.names = names;
    this.inEvents = inEvents;
    StructType keyed = inEvents ? ChangeEvents.rowType(columns) : columns;
    this.positions = names.stream().mapToInt(keyed::fieldIndex).toArray();
    this.hasher = new RowHasher(keyed, names);
  }

  /** Returns the name of one that is null in a row, or null if the key is whole. */
  public @Nullable String firstNull(Values row) {
    Values keyed = inEvents ? ChangeEvents.row(row) : row;
    for (int i = 0; i < positions.length; i++) {
      if (keyed.isNull(positions[i])) {
        return names.get(i);
      }
    }
    return null;
  }

  public long hash(Values row) {
    return hasher.hash(inEvents ? ChangeEvents.row(row) : row);
  }
}
