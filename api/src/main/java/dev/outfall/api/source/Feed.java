package dev.outfall.api.source;

import dev.outfall.api.RefusedException;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A source as one flow reads it: a sequence of positions, and the rows between two of them. It runs
 * on the driver, on one thread. A {@link RefusedException} stops the run; after any other exception
 * the engine waits and opens a new feed.
 */
public interface Feed extends AutoCloseable {
  /**
   * Chooses where the next batch ends. A continuous run calls this about a hundred times a second.
   *
   * <p>Everything up to {@code from} is sealed and final. A position after it that was returned
   * before, by this feed or an earlier one, was abandoned: that is how a mended file is read anew.
   *
   * @param from the end of the last batch, or null before the first
   * @return a short, single-line position with no secret in it, or nothing if there is no input
   */
  Optional<String> advance(@Nullable String from) throws Exception;

  /**
   * Returns the rows up to a position that {@link #advance} chose. After a crash, a new feed may be
   * asked for the last batch again: it must give the same rows or throw.
   */
  Slice read(@Nullable String from, String to) throws Exception;

  /** Returns how many rows wait beyond the last chosen position, where that is known. */
  default OptionalLong lagRows() {
    return OptionalLong.empty();
  }

  @Override
  default void close() throws Exception {}
}
