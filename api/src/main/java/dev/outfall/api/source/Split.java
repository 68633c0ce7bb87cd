package dev.outfall.api.source;

import java.io.Serializable;
import java.util.function.Consumer;

/** A part of a slice that one task reads, perhaps more than once. */
public interface Split extends Serializable {
  /** Returns about how many bytes of input it covers. */
  long size();

  /**
   * Starts reading, in a task.
   *
   * @param warnings takes what the user should know but is no reason to stop
   */
  SplitReader open(Consumer<String> warnings) throws Exception;
}
