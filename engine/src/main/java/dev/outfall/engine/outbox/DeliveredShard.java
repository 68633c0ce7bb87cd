package dev.outfall.engine.outbox;

import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A shard whose dead letters are final. */
public record DeliveredShard(
    FlowFolder folder, long batch, long asOf, int number, ShardFile file, String columns)
    implements Serializable {
  public static List<DeliveredShard> of(FlowFolder folder, Manifest manifest) {
    return manifest.shards().stream()
        .map(
            shard ->
                new DeliveredShard(
                    folder,
                    manifest.batch(),
                    manifest.asOf(),
                    shard.number(),
                    shard.file(),
                    manifest.columns()))
        .toList();
  }

  public StructType schema() {
    return (StructType) DataType.fromJson(columns);
  }

  /** Reads the rows that were committed. */
  public Reading<StoredRow> committed() throws IOException {
    BitSet rejected = new BitSet();
    readLetters(row -> rejected.set((int) row.ordinal()));
    return without(rejected);
  }

  /** Reads those, and the ones that were rejected. */
  public Reading<StoredRow> all() {
    return without(new BitSet());
  }

  boolean isRetained() throws IOException {
    return folder.shards(batch).resolve(file.name()).exists();
  }

  void readLetters(Consumer<DeadLetter.ShardRow> rows) throws IOException {
    LetterFile.readShard(folder, batch, number, rows);
  }

  private Reading<StoredRow> without(BitSet skipped) {
    ShardReader reader = new ShardReader(folder.shards(batch), file, schema());
    return new Reading<>() {
      private int ordinal = -1;

      @Override
      public @Nullable StoredRow next() throws IOException {
        ordinal = skipped.nextClearBit(ordinal + 1);
        return ordinal < file.rows()
            ? new StoredRow(reader.copy(ordinal), ordinal < file.deletes(), asOf)
            : null;
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}
