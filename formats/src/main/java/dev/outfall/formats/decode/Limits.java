package dev.outfall.formats.decode;

import dev.outfall.api.RefusedException;

/** How large an input's parts may be. The docs state these. */
final class Limits {
  static final int RECORD_CHARS = 16 << 20;
  static final int NESTING = 100;
  static final int FIELDS = 20_000;
  static final int NUMBER_CHARS = 1000;

  private Limits() {}

  static RefusedException recordTooLong(String position, String hint) {
    return new RefusedException(position + ": the record is longer than the limit of 16 MB", hint);
  }
}
