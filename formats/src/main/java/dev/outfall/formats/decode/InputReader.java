package dev.outfall.formats.decode;

import dev.outfall.api.source.SplitReader;
import java.io.Serializable;
import java.util.function.Consumer;

/** Reads the rows of files in one format. It can be sent to tasks. */
@FunctionalInterface
public interface InputReader extends Serializable {
  /** Starts reading an input's rows. Nothing is read, and so nothing fails, before the first. */
  SplitReader open(Input input, Columns columns, Consumer<String> warnings);
}
