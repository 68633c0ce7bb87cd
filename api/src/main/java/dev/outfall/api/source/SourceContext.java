package dev.outfall.api.source;

import dev.outfall.api.connector.Context;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** What the engine gives a connector to set up one source. */
public interface SourceContext extends Context {
  /** Returns the declared columns. One that is not nullable makes a row without it a bad row. */
  Optional<StructType> declaredColumns();
}
