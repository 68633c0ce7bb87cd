package dev.outfall.engine.outbox;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.Mode;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.storage.Records;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.types.StructType;

/**
 * The last write of each key that a flow has delivered, as hashes. It takes over from batches that
 * are pruned, so that {@code verify} still knows what an upsert's destination should hold, and a
 * redrive which keys have changed. It grows with the keys, and not with the batches.
 */
public final class KeyLedger {
  /** How many writes are sorted in memory. */
  private static final int CHUNK = 200_000;

  /** The runs, each at least twice the size of the next, that hold the batches up to one. */
  private record Index(long upTo, List<KeyRun> runs) {}

  private final Outbox outbox;
  private final Output output;
  private final Location folder;

  private KeyLedger(Outbox outbox, Output output) {
    this.outbox = outbox;
    this.output = output;
    this.folder = outbox.folder().keys();
  }

  /** Returns a flow's ledger, if a row of it takes the place of an earlier one with its key. */
  public static Optional<KeyLedger> of(Outbox outbox) throws IOException {
    return outbox
        .folder()
        .record()
        .filter(
            flow ->
                flow.output().mode() == Mode.UPSERT
                    || (flow.output().mode() == Mode.DEBEZIUM
                        && flow.kind().equals(FlowRecord.CHANGES)))
        .map(flow -> new KeyLedger(outbox, flow.output()));
  }

  /** Returns writes among which is each key's last. */
  public List<Reading.Part<KeyWrite>> parts() throws IOException {
    Index index = index();
    Location runs = folder;
    List<Reading.Part<KeyWrite>> parts = new ArrayList<>();
    index.runs().forEach(run -> parts.add(() -> run.open(runs)));
    outbox.deliveredSince(index.upTo() + 1).forEach(shard -> parts.add(writes(shard)));
    return parts;
  }

  /** Makes sure that it holds a delivered batch. It takes later ones too while they are small. */
  void absorb(long batch) throws IOException {
    Index index = index();
    boolean hasLetters = outbox.folder().deadLetters().exists();
    // Change events are verified as the appends that they are, so only a redrive needs their keys.
    if (batch <= index.upTo() || (output.mode() == Mode.DEBEZIUM && !hasLetters)) {
      return;
    }
    List<KeyRun> runs = new ArrayList<>(index.runs());
    Map<Long, KeyWrite> chunk = new TreeMap<>();
    long next = batch;
    for (long taken = 0; next <= outbox.cursor().batch() && taken < CHUNK; next++) {
      for (DeliveredShard shard : outbox.delivered(next)) {
        try (Reading<KeyWrite> writes = writes(shard).open()) {
          for (KeyWrite write = writes.next(); write != null; write = writes.next(), taken++) {
            chunk.put(write.key(), write);
            if (chunk.size() == CHUNK) {
              add(runs, chunk, hasLetters);
            }
          }
        }
      }
    }
    add(runs, chunk, hasLetters);
    indexFile().replace(Records.encode(new Index(next - 1, runs)));
    for (Location.Entry entry : folder.list()) {
      Location file = folder.resolve(entry.name());
      if (!file.equals(indexFile())
          && runs.stream().noneMatch(run -> run.name().equals(entry.name()))) {
        file.delete();
      }
    }
  }

  /** Only a dead letter can ask about a key that was deleted, once no older run holds it. */
  private void add(List<KeyRun> runs, Map<Long, KeyWrite> chunk, boolean hasLetters)
      throws IOException {
    KeyRun run = KeyRun.write(folder, chunk.values());
    chunk.clear();
    while (!runs.isEmpty() && runs.get(runs.size() - 1).size() <= 2 * run.size()) {
      KeyRun older = runs.remove(runs.size() - 1);
      run = KeyRun.merge(folder, older, run, hasLetters || !runs.isEmpty());
    }
    if (run.size() > 0) {
      runs.add(run);
    }
  }

  private Reading.Part<KeyWrite> writes(DeliveredShard shard) {
    List<String> key = output.key();
    boolean inEvents = output.mode() == Mode.DEBEZIUM;
    return () -> {
      StructType columns = shard.schema();
      BinaryValues values = new BinaryValues(columns);
      KeyColumns keys = new KeyColumns(columns, key, inEvents);
      RowHasher hasher = new RowHasher(columns);
      return shard
          .committed()
          .map(
              stored -> {
                Values row = values.at(stored.bytes(), 0);
                return new KeyWrite(
                    keys.hash(row), shard.batch(), shard.asOf(), hasher.hash(row), stored.delete());
              });
    };
  }

  private Index index() throws IOException {
    return Records.read(indexFile(), Index.class).orElse(new Index(-1, List.of()));
  }

  private Location indexFile() {
    return folder.resolve("index.json");
  }
}
