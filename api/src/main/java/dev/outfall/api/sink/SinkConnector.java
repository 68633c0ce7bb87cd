package dev.outfall.api.sink;

import dev.outfall.api.connector.Connector;
import java.util.Map;

/** A kind of sink. */
public interface SinkConnector extends Connector {
  /** Returns the modes that it has, each with the best guarantee that it can give. */
  Map<Mode, Guarantee> modes();

  /** Returns the mode of a sink that gives {@code output_mode} and no {@code type}. */
  default Mode defaultMode(OutputMode output) {
    return Mode.APPEND;
  }

  /**
   * Checks the options and columns, touching nothing outside. Runs on the driver, and again for the
   * older columns of a batch that was sealed before they changed.
   */
  Sink create(SinkContext context);
}
