package dev.outfall.engine.storage;

import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.table.StoredTable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;

/** Where one flow of one sink keeps its state. The names are the declared ones, in lower case. */
public record FlowFolder(String sink, String flow, Location root, Aliases aliases)
    implements Serializable {
  public FlowId id(String pipeline) {
    return new FlowId(pipeline, aliases.stored(sink), aliases.ofFlow(sink, flow));
  }

  public Optional<FlowRecord> record() throws IOException {
    return Records.read(root.resolve("flow.json"), FlowRecord.class)
        .map(record -> record.renamed(aliases::declared));
  }

  public void save(FlowRecord record) throws IOException {
    root.resolve("flow.json").replace(Records.encode(record.renamed(aliases::stored)));
  }

  /**
   * Marks a flow that a pipeline has gone on without, as opposed to one that may have been renamed.
   */
  public Location retired() {
    return root.resolve("retired");
  }

  /** Tells the tasks of a real-time flow, wherever they run, that the run is ending. */
  public Location stopping() {
    return root.resolve("stopping");
  }

  /**
   * Marks a flow that has had a full refresh, with which the user took over whatever its
   * destination held.
   */
  public Location refreshed() {
    return root.resolve("refreshed");
  }

  public boolean wasRefreshed() {
    try {
      return refreshed().exists();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns, by table, the version up to which a sink with {@code snapshot = false} skips. */
  public Optional<Map<String, StoredTable.Version>> start() throws IOException {
    return Records.read(root.resolve("start.json"), Start.class)
        .map(start -> Aliases.renameKeys(start.tables(), aliases::declared));
  }

  public void saveStart(Map<String, StoredTable.Version> tables) throws IOException {
    root.resolve("start.json")
        .replace(Records.encode(new Start(Aliases.renameKeys(tables, aliases::stored))));
  }

  public void forgetStart() throws IOException {
    root.resolve("start.json").delete();
  }

  private record Start(Map<String, StoredTable.Version> tables) {}

  /** Removes all but the cursor. It can be repeated after a crash. */
  public void forget() throws IOException {
    for (Location.Entry entry : root.list()) {
      if (!root.resolve(entry.name()).equals(cursor())) {
        root.resolve(entry.name()).delete();
      }
    }
    refreshed().createIfAbsent(new byte[0]);
  }

  public Location checkpoint() {
    return root.resolve("checkpoint");
  }

  public Location manifests() {
    return root.resolve("manifests");
  }

  public Location manifest(long batch) {
    return manifests().resolve(batch + ".json");
  }

  /** Returns the folder of a batch's shards, which also takes what an unsealed attempt leaves. */
  public Location shards(long batch) {
    return root.resolve("shards/" + batch);
  }

  public Location cursor() {
    return root.resolve("cursor.json");
  }

  public Location deadLetters() {
    return root.resolve("dead_letters");
  }

  public Location keys() {
    return root.resolve("keys");
  }
}
