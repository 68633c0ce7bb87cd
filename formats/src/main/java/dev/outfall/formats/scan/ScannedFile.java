package dev.outfall.formats.scan;

import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file to be read.
 *
 * @param constants the values that all its rows have in further columns, as text
 * @param mask null to read every row
 */
public record ScannedFile(
    URI uri, long size, List<@Nullable String> constants, @Nullable Mask mask) {
  /** Chooses some of a file's rows. */
  public interface Mask extends Serializable {
    /** Returns a test of a row's number, from 0. It is called in a task. */
    LongPredicate load() throws IOException;
  }
}
