package dev.outfall.api.sink;

import dev.outfall.api.connector.Context;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Kind;
import java.util.List;
import java.util.Optional;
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

  /** Returns one of the connector's {@link SinkConnector#modes}. */
  Mode mode();

  /**
   * Returns the exact names of the key's columns: none, unless {@code primary_key} is given or the
   * mode needs a key. The engine rejects a row with a null in one, and gives an upsert one row for
   * each key in a batch. An appending sink that uses the key says so in {@link Terms#orderedBy}.
   */
  List<String> key();

  /** Returns the {@code guarantee} option. A sink may give no more than that, if it is cheaper. */
  Optional<Guarantee> leastGuarantee();

  /** Tells whether rows come as they are computed, which only a {@link LiveSink} can serve. */
  boolean realTime();

  /** Returns a folder in the pipeline's storage that belongs to this sink. */
  Location home();

  /** Returns where to show text to the user. It can be used only on the driver. */
  Consumer<String> console();

  /** Returns the function that the sink was given in Java, if any. */
  Optional<BatchFunction> function();
}
