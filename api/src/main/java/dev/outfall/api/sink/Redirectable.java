package dev.outfall.api.sink;

/**
 * The ability of a {@link SinkConnector} to point a sink at a throwaway target of the same kind,
 * which {@code drill} needs. The sink must also be a {@link ReadBack}.
 */
public interface Redirectable {
  /**
   * Says how the sink writes to a scratch target, touching nothing outside. The redirected sink
   * must share no rows, receipts or locks of a lane with the configured one, which may be running.
   * Runs on the driver.
   *
   * @param context of the sink as it is configured, whose options are sound
   * @throws RefusedException with the reason, if this sink cannot be redirected
   */
  Redirection redirect(SinkContext context, Scratch scratch);
}
