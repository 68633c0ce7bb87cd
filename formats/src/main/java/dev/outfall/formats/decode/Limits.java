package dev.outfall.formats.decode;

import dev.outfall.api.RefusedException;

/** How large an input's parts may be. The docs state these. */
public final class Limits {
  /** Text counts as UTF-8, in whatever character set it came. */
  public static final int RECORD_BYTES = 16 << 20;

  /**
   * A record's tokens in JSON, or its items in Avro. Each becomes an object, many times its size.
   */
  public static final int RECORD_PARTS = 2_000_000;

  static final int RECORD_LINES = 500_000;
  static final int NESTING = 100;
  static final int FIELDS = 20_000;
  static final int NUMBER_CHARS = 1000;

  private static final int MOST_BYTES_PER_CHAR = 3;

  private Limits() {}

  /** Tells whether so many characters must be counted to know that they fit in a record. */
  static boolean mayBeTooLong(int chars) {
    return chars > RECORD_BYTES / MOST_BYTES_PER_CHAR;
  }

  static boolean isTooLong(CharSequence text) {
    return mayBeTooLong(text.length()) && bytes(text) > RECORD_BYTES;
  }

  static long bytes(CharSequence text) {
    return text.chars()
        .mapToLong(c -> c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate((char) c) ? 2 : 3)
        .sum();
  }

  public static RefusedException recordTooLong(String position, String hint) {
    return new RefusedException(position + ": the record is longer than the limit of 16 MB", hint);
  }
}
