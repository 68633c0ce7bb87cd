package dev.outfall.engine.spark;

import dev.outfall.api.source.BadRowException;
import dev.outfall.engine.fault.Failure;
import java.io.IOException;
import java.io.Serializable;

/** Decides what becomes of bad rows, and hears how a read went. It is sent to tasks. */
@FunctionalInterface
public interface ReadObserver extends Serializable {
  /** Starts on one task's part of a slice. A part may be read more than once. */
  Part start(int part);

  /** Returns what a task throws when its read fails. */
  default RuntimeException explain(Exception error) {
    return Failure.unchecked(error);
  }

  /** Follows one task. */
  interface Part {
    /** Takes a bad row, or throws to fail the read. */
    void reject(BadRowException bad) throws IOException;

    void warn(String message);

    /** Ends the part, having passed on this many rows. */
    void finish(long rows) throws IOException;
  }
}
