package dev.outfall.engine.outbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A record or row that was set aside.
 *
 * @param origin the source or sink that rejected it
 * @param record the raw text, or the row as JSON
 * @param position where a source found it
 * @param row for a sink's letter, which row of its shard it was
 */
public record DeadLetter(
    String origin,
    String reason,
    String record,
    @Nullable String position,
    Instant rejectedAt,
    @Nullable ShardRow row) {
  private static final int LONGEST_QUOTED_ROW = 300;

  /** Shortens a row for a message. */
  public static String quote(String record) {
    return record.length() > LONGEST_QUOTED_ROW
        ? record.substring(0, LONGEST_QUOTED_ROW) + "..."
        : record;
  }

  /** A row's number in its shard, and the hash that the digest loses with it. */
  public record ShardRow(long ordinal, long hash) {}
}
