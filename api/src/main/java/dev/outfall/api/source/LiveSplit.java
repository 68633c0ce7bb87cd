package dev.outfall.api.source;

import java.io.Serializable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A part of a source that one task follows for some seconds. */
public interface LiveSplit extends Serializable {
  /**
   * Starts reading, in a task. The reader waits for records until it is told to end.
   *
   * @param warnings takes what the user should know but is no reason to stop
   * @param ended is cheap; ask it before each fetch, and at least ten times a second
   */
  LiveReader open(Consumer<String> warnings, BooleanSupplier ended) throws Exception;
}
