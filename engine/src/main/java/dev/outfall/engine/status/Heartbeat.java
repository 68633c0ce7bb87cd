package dev.outfall.engine.status;

import dev.outfall.api.sink.Guarantee;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * What only a live run knows, written about once a second and when it ends. All names are in lower
 * case.
 *
 * @param errors the standing failures of sources and sinks
 */
record Heartbeat(
    Instant at,
    boolean running,
    Map<String, SinkState> states,
    Map<String, Guarantee> guarantees,
    Map<String, String> errors,
    Map<String, Long> lagRows) {
  /** A run that has been silent for longer than this was killed or is frozen. */
  private static final Duration SILENCE = Duration.ofSeconds(10);

  boolean isAlive() {
    return running && at.plus(SILENCE).isAfter(Instant.now());
  }
}
