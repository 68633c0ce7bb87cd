package dev.outfall.formats.decode;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How a CSV file is laid out. What is null was not chosen by the user, so a file that speaks
 * against its default is refused.
 */
record CsvDialect(
    String delimiter,
    char quote,
    @Nullable Boolean header,
    String nullValue,
    @Nullable Boolean trimsStart,
    boolean trimsEnd,
    boolean keepsEmpty)
    implements Serializable {

  /** Stands for no quote character. It is a noncharacter, which text does not hold. */
  static final char NO_QUOTE = '\uFFFF';

  boolean hasHeader() {
    return header == null || header;
  }
}
