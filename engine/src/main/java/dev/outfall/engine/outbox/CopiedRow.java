package dev.outfall.engine.outbox;

import dev.outfall.api.row.Values;
import java.util.Arrays;
import org.apache.spark.sql.types.StructType;

/** The current row of a cursor, copied into a buffer that the next row reuses. */
public final class CopiedRow {
  private final BinaryValues values;
  private byte[] buffer = new byte[0];
  private int size;

  public CopiedRow(StructType columns) {
    values = new BinaryValues(columns);
  }

  /** Takes the cursor's current row. */
  public CopiedRow from(EncodedRows rows) {
    size = rows.size();
    buffer = buffer.length < size ? new byte[size] : buffer;
    rows.copyTo(buffer, 0);
    return this;
  }

  public Values values() {
    return values.at(buffer, 0);
  }

  public byte[] bytes() {
    return Arrays.copyOf(buffer, size);
  }
}
