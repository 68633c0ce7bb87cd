package dev.outfall.api.source;

import dev.outfall.api.connector.Connector;

/** A kind of source. */
public interface SourceConnector extends Connector {
  /** Checks the options and declared columns, touching nothing outside. Runs on the driver. */
  Source create(SourceContext context);
}
