package dev.outfall.engine.plan;

import dev.outfall.api.source.Source;
import java.util.Locale;
import org.apache.spark.sql.types.StructType;

/**
 * A source that is ready to be read.
 *
 * @param name as it was declared
 * @param identity the connector and what it reads
 * @param declaration a hash of its columns, and of its options that hold no secret
 */
public record PlannedSource(
    String name,
    String identity,
    int declaration,
    Source source,
    StructType columns,
    boolean inferred,
    boolean keepsDeadLetters) {
  /** Returns the name as the storage has it. */
  public String key() {
    return name.toLowerCase(Locale.ROOT);
  }
}
