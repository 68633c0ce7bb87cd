package dev.outfall.api.source;

import dev.outfall.api.connector.Context;
import dev.outfall.api.sink.Mode;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** What the engine gives a connector to set up one source. */
public interface SourceContext extends Context {
  /** The STRING column that says what a change event did: c, r, u or d. */
  String OPERATION = "_op";

  /**
   * The BIGINT column that grows from each change event to the next of the same key, in source
   * order.
   */
  String SEQUENCE = "_sequence";

  /** Returns the declared columns. One that is not nullable makes a row without it a bad row. */
  Optional<StructType> declaredColumns();

  /**
   * Returns one of the connector's {@link SourceConnector#modes}. In {@link Mode#DEBEZIUM} each
   * record is a change event, columns are always declared, and {@link FeedContext#columns} has
   * {@link #OPERATION} and {@link #SEQUENCE} after them.
   */
  Mode mode();

  /** Returns the exact names of the declared columns that {@code primary_key} names, if any. */
  List<String> key();
}
