package dev.outfall.api.source;

import dev.outfall.api.connector.Connector;
import dev.outfall.api.sink.Mode;
import java.util.Set;

/** A kind of source. */
public interface SourceConnector extends Connector {
  /** Checks the options and declared columns, touching nothing outside. Runs on the driver. */
  Source create(SourceContext context);

  /** Returns what its records can mean: new rows, and perhaps Debezium's change events. */
  default Set<Mode> modes() {
    return Set.of(Mode.APPEND);
  }
}
