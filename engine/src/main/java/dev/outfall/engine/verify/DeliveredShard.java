package dev.outfall.engine.verify;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.DeadLetters;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.ShardReader;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** A delivered shard that the outbox still holds. */
record DeliveredShard(FlowFolder folder, long batch, Manifest.Shard shard, StructType columns)
    implements Serializable {
  /** Returns, in order, every delivered shard that stands, or nothing if any was pruned. */
  static Optional<List<DeliveredShard>> all(List<Outbox> outboxes) throws IOException {
    List<DeliveredShard> shards = new ArrayList<>();
    for (Outbox outbox : outboxes) {
      if (outbox.cursor().start() == Cursor.Start.KEPT) {
        return Optional.empty();
      }
      long last = outbox.cursor().batch();
      long first = outbox.retained(last).filter(Manifest::replaces).isPresent() ? last : 0;
      for (long batch = first; batch <= last; batch++) {
        Optional<Manifest> manifest = outbox.retained(batch);
        if (manifest.isEmpty()
            || (!manifest.get().shards().isEmpty() && !outbox.folder().shards(batch).exists())) {
          return Optional.empty();
        }
        for (Manifest.Shard shard : manifest.get().shards()) {
          shards.add(new DeliveredShard(outbox.folder(), batch, shard, manifest.get().schema()));
        }
      }
    }
    return Optional.of(shards);
  }

  /** Reads the committed rows in a task, spelling out those with the wanted hashes. */
  Iterator<HashedRow> rows(List<String> key, Set<Long> wanted) throws IOException {
    BitSet rejected = new BitSet();
    DeadLetters.readShard(folder, batch, shard.number(), row -> rejected.set((int) row.ordinal()));
    ShardReader reader = new ShardReader(folder.shards(batch), shard.file(), columns);
    TaskContext.get()
        .addTaskCompletionListener((TaskCompletionListener) task -> Failure.outside(reader::close));
    RowHashing hashing = new RowHashing(columns, key, wanted);
    return IntStream.range(0, (int) shard.file().rows())
        .filter(ordinal -> !rejected.get(ordinal))
        .mapToObj(
            ordinal -> {
              try {
                return hashing.of(
                    reader.row(ordinal),
                    ordinal < shard.file().deletes(),
                    () -> reader.copy(ordinal));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .iterator();
  }
}
