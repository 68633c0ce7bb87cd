package dev.outfall.formats.message;

import dev.outfall.formats.encode.Selection;
import java.io.Serializable;
import java.util.function.Consumer;

/** A way to write one row as one message, with its options. It can be sent to tasks. */
public interface MessageFormat extends Serializable {
  /**
   * Sets up decoding, once for many messages.
   *
   * @param columns the columns that a message fills, and where each is in the row
   * @param warnings takes what the user should know but is no reason to stop
   */
  MessageDecoder decoder(Selection columns, Consumer<String> warnings);
}
