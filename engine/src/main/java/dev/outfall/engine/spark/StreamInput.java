package dev.outfall.engine.spark;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One input of a running flow, as Spark's micro-batch loop drives it. */
public interface StreamInput {
  /** Returns where the next batch ends, or nothing if there is no new input. */
  Optional<String> advance(@Nullable String from);

  SliceRows read(@Nullable String from, String to);

  void close();

  /** Opens the inputs of one flow. */
  interface Opener {
    /**
     * Opens an input.
     *
     * @param index its place among the flow's inputs
     */
    StreamInput open(int index, String source);
  }
}
