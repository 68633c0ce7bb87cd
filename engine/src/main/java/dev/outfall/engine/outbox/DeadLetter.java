package dev.outfall.engine.outbox;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * A record or row that was set aside.
 *
 * @param origin the source or sink that rejected it
 * @param record the raw text, or the row as JSON
 * @param position where a source found it
 * @param data what a redrive needs: a source's context, or in Base64 the row as a shard holds it
 * @param row for a sink's letter, which row of its shard it was
 */
public record DeadLetter(
    String origin,
    String reason,
    String record,
    @Nullable String position,
    Instant rejectedAt,
    @Nullable String data,
    @Nullable ShardRow row) {
  private static final int LONGEST_QUOTED_ROW = 300;

  /** A row's number in its shard, and the hash that the digest loses with it. */
  public record ShardRow(long ordinal, long hash, boolean delete) {}

  /** Returns the letter of a row that is in binary form. */
  public static DeadLetter ofRow(
      String origin, String reason, String json, byte[] encoded, @Nullable ShardRow row) {
    return new DeadLetter(
        origin,
        reason,
        json,
        null,
        Instant.now(),
        Base64.getEncoder().encodeToString(encoded),
        row);
  }

  /** Shortens a row for a message. */
  public static String quote(String record) {
    return record.length() > LONGEST_QUOTED_ROW
        ? record.substring(0, LONGEST_QUOTED_ROW) + "..."
        : record;
  }

  /** Returns what {@link #ofRow} was given. */
  public byte[] encodedRow() {
    return Base64.getDecoder().decode(requireNonNull(data));
  }
}
