package dev.outfall.engine.spark;

import java.util.OptionalLong;

/**
 * One input of a running flow, as Spark's micro-batch loop drives it. Spark knows only the numbers
 * of batches; the positions in a source are in their manifests.
 */
public interface StreamInput {
  /** Chooses the rows of the next batch and returns its number, or nothing if there are none. */
  OptionalLong advance();

  /** Returns the rows that were just chosen, or after a restart those of a sealed batch. */
  SliceRows read(long batch);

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
