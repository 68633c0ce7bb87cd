package dev.outfall.api.sink;

import dev.outfall.api.connector.Context;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Kind;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;

/** What the engine gives a connector to set up one sink. */
public interface SinkContext extends Context {
  /**
   * Returns the columns of the rows: all nullable, all of a {@link Kind}, and with names that
   * differ in more than letter case. From run to run, columns and struct fields are only ever added
   * or widened.
   */
  StructType columns();

  /** Returns a folder in the pipeline's storage that belongs to this sink. */
  Location home();

  /** Returns where to show text to the user. It can be used only on the driver. */
  Consumer<String> console();
}
