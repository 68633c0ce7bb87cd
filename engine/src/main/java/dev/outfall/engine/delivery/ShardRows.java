package dev.outfall.engine.delivery;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.OutageException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.engine.outbox.Amendment;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.outbox.DeadLetters;
import dev.outfall.engine.outbox.KeyColumns;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.RowHasher;
import dev.outfall.engine.outbox.ShardReader;
import dev.outfall.engine.spark.RowJson;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's view of a shard: its rows, less those that are dead letters. A dead letter is final
 * once {@link #saveRejections} returns, which must be before the shard commits.
 */
final class ShardRows implements Closeable {

  private final Parcel parcel;
  private final Manifest.Shard shard;
  private final StructType columns;
  private final KeyColumns key;
  private final Location files;
  private final ShardReader reader;
  private final BitSet rejected = new BitSet();
  private final int round;
  private final DeadLetters draft;
  private @Nullable RowJson json;
  private @Nullable RowHasher hasher;

  ShardRows(Parcel parcel, Manifest.Shard shard) throws IOException {
    this.parcel = parcel;
    this.shard = shard;
    long batch = parcel.manifest().batch();
    columns = parcel.manifest().schema();
    key = parcel.badRows().keyIn(columns);
    files = parcel.folder().shards(batch);
    reader = new ShardReader(files, shard.file(), columns);
    round =
        LetterFile.readShard(
            parcel.folder(), batch, shard.number(), row -> rejected.set((int) row.ordinal()));
    LetterFile.Stage stage =
        parcel.manifest().is(Amendment.Purpose.REPAIR)
            ? LetterFile.Stage.REPAIR
            : LetterFile.Stage.SINK;
    draft =
        new DeadLetters.Drafts(
                files, LetterFile.Heading.ofRows(stage, columns, parcel.manifest().asOf()))
            .start();
  }

  long size() {
    return shard.file().rows();
  }

  /** Returns the first row at or after this one that is no dead letter; at the end, the size. */
  long nextLive(long ordinal) {
    return rejected.nextClearBit((int) ordinal);
  }

  Range range(long from, long to) {
    return new Range(from, to);
  }

  void reject(long ordinal, String reason) throws IOException {
    if (rejected.get((int) ordinal)) {
      throw new AssertionError("Cannot reject a row twice: " + ordinal);
    }
    json = json == null ? new RowJson(columns) : json;
    hasher = hasher == null ? new RowHasher(columns) : hasher;
    byte[] encoded = reader.copy(ordinal);
    DeadLetter.ShardRow row =
        new DeadLetter.ShardRow(
            ordinal, hasher.hash(reader.row(ordinal)), ordinal < shard.file().deletes());
    draft.add(parcel.badRows().letter(json.of(encoded), encoded, reason, row));
    rejected.set((int) ordinal);
  }

  void saveRejections() throws IOException {
    draft.close();
    if (draft.count() > 0
        && !draft
            .file()
            .moveIfAbsent(
                LetterFile.ofShard(
                        parcel.folder(), parcel.manifest().batch(), shard.number(), round)
                    .location())) {
      throw new OutageException("another attempt set rows of this shard aside first", null);
    }
  }

  @Override
  public void close() throws IOException {
    try (reader) {
      draft.close();
      if (draft.count() > 0) {
        draft.file().delete();
      }
    }
  }

  /** What a connector sees of the shard. */
  final class Range implements Rows {
    private final String shardId =
        Long.toHexString(parcel.manifest().id()) + "-" + shard.number() + "-";
    private final long end;
    private long current;
    private @Nullable Values row;

    private Range(long from, long to) {
      current = from - 1;
      end = to;
    }

    @Override
    public boolean next() throws IOException {
      while (true) {
        current = Math.min(end, nextLive(current + 1));
        row = current < end ? reader.row(current) : null;
        String missing = row == null ? null : key.firstNull(row);
        if (missing == null) {
          return row != null;
        }
        reject(BadRows.nullKey(missing));
      }
    }

    @Override
    public Values row() {
      return requireNonNull(row);
    }

    @Override
    public boolean isDelete() {
      return current < shard.file().deletes();
    }

    @Override
    public long ordinal() {
      return current;
    }

    @Override
    public String id() {
      return shardId + current;
    }

    @Override
    public void reject(String reason) throws IOException {
      ShardRows.this.reject(current, reason);
    }

    /** Guards against a connector that stops early, which would lose rows behind a good receipt. */
    void checkExhausted() {
      if (nextLive(current + 1) < end) {
        throw new AssertionError("Cannot commit: the connector left rows unread");
      }
    }
  }
}
