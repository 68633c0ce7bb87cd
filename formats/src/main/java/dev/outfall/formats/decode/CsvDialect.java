package dev.outfall.formats.decode;

import dev.outfall.api.row.Kind;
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

  /** Tells whether white space around quotes is dropped. */
  boolean trims() {
    return Boolean.TRUE.equals(trimsStart) || trimsEnd;
  }

  /** Tells whether a field stands for null in a column of some kind. */
  boolean isNull(String text, boolean quoted, Kind kind) {
    if (text.isEmpty()) {
      return !(keepsEmpty && quoted && (kind == Kind.STRING || kind == Kind.BINARY));
    }
    return (kind != Kind.STRING && text.isBlank()) || text.equals(nullValue);
  }
}
