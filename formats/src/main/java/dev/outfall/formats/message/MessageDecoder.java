package dev.outfall.formats.message;

import dev.outfall.api.row.RowBuilder;
import java.io.IOException;

/** Turns messages into rows, in a task and on one thread. */
@FunctionalInterface
public interface MessageDecoder {
  /**
   * Sets the chosen columns and leaves the others alone. The row may keep the array.
   *
   * @throws BadMessageException for this message, whose row is then dropped; the next can be read
   * @throws IOException if an outside system, such as a schema registry, failed
   */
  void decode(byte[] message, RowBuilder row) throws BadMessageException, IOException;

  /**
   * Does the same, or returns false with the row untouched if the message only spells a tombstone.
   */
  default boolean decodeUnlessTombstone(byte[] message, RowBuilder row)
      throws BadMessageException, IOException {
    decode(message, row);
    return true;
  }

  /**
   * Says that all messages were rejected before, so a run of bad ones is no sign of a wrong setup.
   */
  default void expectBadMessages() {}

  /** Follows the last message, to warn of what only all of them together show. */
  default void finish() {}
}
