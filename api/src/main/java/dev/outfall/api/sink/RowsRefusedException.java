package dev.outfall.api.sink;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.Rows;
import java.util.OptionalLong;

/** The destination will never take one of the rows just written. An outage is not this. */
public final class RowsRefusedException extends Exception {
  private final long ordinal;

  private RowsRefusedException(String reason, long ordinal) {
    super(reason, null, false, false);
    this.ordinal = ordinal;
  }

  /**
   * For a destination that does not say which row, but can undo one write: none of that write's
   * rows were kept, earlier writes stand and the transaction goes on. The engine finds the row by
   * halving.
   */
  public static RowsRefusedException undone(String reason) {
    return new RowsRefusedException(reason, -1);
  }

  /**
   * For a destination that names the row, but loses the whole transaction over it. The engine sets
   * the row aside and begins again.
   *
   * @param ordinal what {@link Rows#ordinal} gave for the row
   */
  public static RowsRefusedException abortedBy(long ordinal, String reason) {
    return new RowsRefusedException(reason, ordinal);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  /** Returns the row that ended the transaction, if one did. */
  public OptionalLong abortedBy() {
    return ordinal < 0 ? OptionalLong.empty() : OptionalLong.of(ordinal);
  }
}
