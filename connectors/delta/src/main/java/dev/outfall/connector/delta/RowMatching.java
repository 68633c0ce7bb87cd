package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Values;
import dev.outfall.connector.delta.spark.TaskRows;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.types.StructType;

/**
 * One task of a {@link Rewrite}. Its rows have the table's columns, then a {@link Phase} and then a
 * struct that identifies them, and come phase by phase. It remembers which rows are to go, copies
 * the stored rows that stay, and writes the change feed.
 *
 * @param byKey whether a key removes every row that has it, and not just one
 */
record RowMatching(Location root, TableDefinition table, boolean byKey)
    implements TaskRows.Task<RowMatching.Result> {
  enum Phase {
    DELETES,
    /** An upsert's rows, for their keys. */
    REPLACEMENTS,
    STORED,
    /** The batch's rows, for the change feed. */
    ADDED;

    /** A row gives its phase as a place in this list. */
    static final List<Phase> IN_ORDER = List.of(values());
  }

  /**
   * What a task did.
   *
   * @param removed how many stored rows it left out
   */
  record Result(List<DataFile> files, long removed) implements Serializable {}

  /** Half of a SHA-256, so that a wide row takes no more room than a narrow one. */
  private record Fingerprint(long high, long low) {
    static Fingerprint of(MessageDigest sha256, byte[] identity) {
      ByteBuffer digest = ByteBuffer.wrap(sha256.digest(identity));
      return new Fingerprint(digest.getLong(), digest.getLong());
    }
  }

  private static final class Wanted {
    long deletes;
    long found;
    boolean replaced;
  }

  @Override
  public Result run(TaskRows rows) throws IOException {
    StructType columns = table.columns();
    boolean hasFeed = table.hasChangeFeed();
    MessageDigest sha256 = DigestUtils.getSha256Digest();

    Map<Fingerprint, Wanted> wanted = new HashMap<>();
    Phase reached = Phase.DELETES;
    long removed = 0;
    try (TableWriter kept = new TableWriter(root, table, columns, FileRole.DATA);
        TableWriter gone = feedWriter(columns, FileRole.REMOVED_ROWS);
        TableWriter come = feedWriter(columns, FileRole.ADDED_ROWS)) {
      while (rows.next()) {
        Values row = rows.row();
        Phase phase = Phase.IN_ORDER.get((int) row.getLong(columns.size()));
        if (phase.compareTo(reached) < 0) {
          throw new IllegalStateException("Cannot match rows that come out of order");
        }
        reached = phase;
        Fingerprint identity = Fingerprint.of(sha256, rows.encodedStruct(columns.size() + 1));
        switch (phase) {
          case DELETES -> wanted.computeIfAbsent(identity, unused -> new Wanted()).deletes++;
          case REPLACEMENTS ->
              wanted.computeIfAbsent(identity, unused -> new Wanted()).replaced = true;
          case STORED -> {
            Wanted match = wanted.get(identity);
            if (match == null || (!byKey && match.found == match.deletes)) {
              kept.rewrite(row, null);
            } else {
              boolean updated = match.replaced && match.found == 0;
              match.found++;
              removed++;
              if (hasFeed) {
                gone.rewrite(row, updated ? ChangeType.UPDATE_PREIMAGE : ChangeType.DELETE);
              }
            }
          }
          case ADDED -> {
            Wanted match = wanted.get(identity);
            boolean updated = match != null && match.replaced && match.found > 0;
            come.rewrite(row, updated ? ChangeType.UPDATE_POSTIMAGE : ChangeType.INSERT);
          }
        }
      }
      List<DataFile> files = new ArrayList<>(kept.finish());
      files.addAll(gone.finish());
      files.addAll(come.finish());
      return new Result(files, removed);
    }
  }

  /** A table with no change feed may have a column of the feed's name, and gets no such rows. */
  private TableWriter feedWriter(StructType columns, FileRole role) {
    return new TableWriter(
        root, table.hasChangeFeed() ? table : table.withOnly(List.of()), columns, role);
  }
}
