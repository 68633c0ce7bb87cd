package dev.outfall.connector.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One commit, read from its JSON.
 *
 * @param all every file that it adds or removes
 * @param rows only those that change the table's rows
 * @param redefines whether it changes the table's columns, properties or protocol
 */
record LogEntry(long version, Instant time, FileChanges all, FileChanges rows, boolean redefines) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static Optional<LogEntry> read(Location root, long version) throws IOException {
    Location file = LogFolder.entry(root, version);
    Optional<Location.Entry> found = file.stat();
    if (found.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = file.open()) {
      return Optional.of(parse(version, found.get().modified(), in));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static LogEntry parse(long version, Instant modified, InputStream in) throws IOException {
    List<DataFile> feed = new ArrayList<>();
    FileChanges all = new FileChanges(new ArrayList<>(), new ArrayList<>(), feed);
    FileChanges rows = new FileChanges(new ArrayList<>(), new ArrayList<>(), feed);
    long time = modified.toEpochMilli();
    boolean redefines = false;
    try (MappingIterator<JsonNode> actions = JSON.readerFor(JsonNode.class).readValues(in)) {
      while (actions.hasNextValue()) {
        JsonNode action = actions.nextValue();
        take(action.path("add"), all.added(), rows.added());
        take(action.path("remove"), all.removed(), rows.removed());
        if (action.hasNonNull("cdc")) {
          feed.add(DataFile.of(action.get("cdc")));
        }
        redefines |= action.hasNonNull("metaData") || action.hasNonNull("protocol");
        time = action.path("commitInfo").path("inCommitTimestamp").asLong(time);
      }
    }
    return new LogEntry(version, Instant.ofEpochMilli(time), all, rows, redefines);
  }

  private static void take(JsonNode action, List<DataFile> all, List<DataFile> changingRows)
      throws IOException {
    if (action.isObject()) {
      DataFile file = DataFile.of(action);
      all.add(file);
      if (action.path("dataChange").asBoolean(true)) {
        changingRows.add(file);
      }
    }
  }
}
