package dev.outfall.engine.outbox;

import java.io.Serializable;
import java.util.List;

/**
 * What sets a batch apart that brings no new input.
 *
 * @param asOf the batch in which its rows first came, if they all came in one; otherwise its own
 * @param committedBefore how many of its rows have been counted as committed
 * @param rejectedBefore how many have been counted as rejected by its sink or its expectations
 * @param retires the names of the files whose dead letters it tries again
 */
public record Amendment(
    Purpose purpose, long asOf, long committedBefore, long rejectedBefore, List<String> retires)
    implements Serializable {
  /** Why there is such a batch. */
  public enum Purpose {
    /** The flow's query has read a source's dead letters. */
    REREAD,
    /** Rows that expectations or the sink rejected are sent again. */
    REDRIVE,
    /** It restores what is already counted, and so changes no count and no digest. */
    REPAIR
  }

  public static Amendment repair(long batch) {
    return new Amendment(Purpose.REPAIR, batch, 0, 0, List.of());
  }
}
