package dev.outfall.api.sink;

import dev.outfall.api.option.Option;
import java.util.List;
import java.util.Map;

/**
 * How a sink is pointed at a {@link Scratch} target.
 *
 * @param options the values that take the place of the configured ones, under any spelling
 * @param remains what the redirected sink may leave outside its scratch folder, in the order in
 *     which to remove it
 */
public record Redirection(Map<Option<?>, String> options, List<Remains> remains) {
  /**
   * Something on a server.
   *
   * @param description lets a user find it and remove it by hand, and holds no secret
   */
  public record Remains(String description, Removal removal) {}

  /** Removes something that may never have been made. */
  @FunctionalInterface
  public interface Removal {
    /** Runs on the driver, once every writer has ended or was killed. It must end by itself. */
    void run() throws Exception;
  }

  /** Redirects a sink that leaves nothing outside its scratch folder and the storage. */
  public static Redirection local(Map<Option<?>, String> options) {
    return new Redirection(options, List.of());
  }
}
