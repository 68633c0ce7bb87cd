package dev.outfall.engine.verify;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.DeadLetters;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.RowHasher;
import dev.outfall.engine.outbox.ShardReader;
import dev.outfall.engine.spark.RowJson;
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
  /** Returns every shard that the flows delivered, or nothing if any was pruned. */
  static Optional<List<DeliveredShard>> all(List<Outbox> outboxes) throws IOException {
    List<DeliveredShard> shards = new ArrayList<>();
    for (Outbox outbox : outboxes) {
      for (long batch = 0; batch <= outbox.cursor().batch(); batch++) {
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
  Iterator<HashedRow> rows(Set<Long> wanted) throws IOException {
    BitSet rejected = new BitSet();
    DeadLetters.readShard(folder, batch, shard.number(), row -> rejected.set((int) row.ordinal()));
    ShardReader reader = new ShardReader(folder.shards(batch), shard.file(), columns);
    TaskContext.get()
        .addTaskCompletionListener((TaskCompletionListener) task -> Failure.outside(reader::close));
    RowHasher hasher = new RowHasher(columns);
    RowJson json = new RowJson(columns);
    return IntStream.range(0, (int) shard.file().rows())
        .filter(ordinal -> !rejected.get(ordinal))
        .mapToObj(
            ordinal -> {
              try {
                long hash = hasher.hash(reader.row(ordinal));
                return new HashedRow(
                    hash, wanted.contains(hash) ? json.of(reader.copy(ordinal)) : null);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .iterator();
  }
}
