package dev.outfall.engine.flow;

import dev.outfall.api.source.NewColumnsException;
import java.util.Locale;
import org.apache.spark.sql.types.StructType;

/** Carries a source's new columns from the task that found them to the flow's thread. */
final class GrownColumns extends RuntimeException {
  private final String source;
  private final StructType columns;

  GrownColumns(String source, NewColumnsException found) {
    super(
        "source '"
            + source
            + "' has new columns in "
            + found.getMessage()
            + ", which the next run adds");
    this.source = source.toLowerCase(Locale.ROOT);
    this.columns = found.columns();
  }

  String source() {
    return source;
  }

  StructType columns() {
    return columns;
  }
}
