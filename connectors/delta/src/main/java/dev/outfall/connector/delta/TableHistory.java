package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A table's versions, for any thread. Kernel reads one, and later ones are found by applying the
 * log's next entries to it, so that looking for news costs a few looks at the log's folder.
 */
final class TableHistory {
  private static final int LISTS_KEPT = 4;

  /** Beyond this many entries, reading a checkpoint is quicker. */
  private static final int MOST_ENTRIES_APPLIED = 200;

  /**
   * The latest version.
   *
   * @param definedSince the definition has been the same at least since this version
   * @param stamp its entry's size and time, which differ in a table that was made anew
   */
  record Head(
      long version,
      TableDefinition definition,
      long definedSince,
      Optional<Location.Entry> stamp) {}

  private final Location root;
  private final Supplier<SparkSession> spark;
  private final String remedy;
  private final NavigableMap<Long, List<DataFile>> lists = new TreeMap<>();
  private @Nullable TableLog log;
  private @Nullable Head head;

  /**
   * Touches nothing yet.
   *
   * @param remedy the hint for a reader whose place in the history is lost
   */
  TableHistory(Location root, Supplier<SparkSession> spark, String remedy) {
    this.root = root;
    this.spark = spark;
    this.remedy = remedy;
  }

  Location root() {
    return root;
  }

  SparkSession spark() {
    return spark.get();
  }

  synchronized TableLog log() {
    if (log == null) {
      log = new TableLog(root, spark().sparkContext().hadoopConfiguration());
    }
    return log;
  }

  /** Returns the latest version, unless the table is missing. */
  synchronized Optional<Head> latest() throws IOException {
    if (isHeadInLog()) {
      applyNewEntries();
    }
    // The next entry may also have been missing because the log was just cut short.
    if (!isHeadInLog()) {
      lists.clear();
      head = load();
    }
    return Optional.ofNullable(head);
  }

  private boolean isHeadInLog() throws IOException {
    return head != null && head.stamp().isPresent() && head.stamp().equals(stamp(head.version()));
  }

  private void applyNewEntries() throws IOException {
    while (head != null) {
      LogEntry next = LogEntry.read(root, head.version() + 1).orElse(null);
      if (next == null) {
        return;
      }
      head =
          next.redefines()
              ? load()
              : new Head(
                  next.version(), head.definition(), head.definedSince(), stamp(next.version()));
    }
  }

  private @Nullable Head load() throws IOException {
    boolean hasLog =
        root.stat().filter(Location.Entry::isFolder).isPresent()
            && root.resolve(LogFolder.NAME).exists();
    TableVersion latest = hasLog ? log().latest().orElse(null) : null;
    return latest == null
        ? null
        : new Head(latest.number(), latest.definition(), latest.number(), stamp(latest.number()));
  }

  private Optional<Location.Entry> stamp(long version) throws IOException {
    return LogFolder.entry(root, version).stat();
  }

  /** Returns the latest version of a table that must have reached a given one. */
  Head reaching(long version) throws IOException {
    return latest().filter(found -> found.version() >= version).orElseThrow(() -> gone(version));
  }

  TableDefinition definition(long version) throws IOException {
    Head latest = reaching(version);
    return version >= latest.definedSince() ? latest.definition() : open(version).definition();
  }

  LogEntry entry(long version) throws IOException {
    return LogEntry.read(root, version).orElseThrow(() -> gone(version));
  }

  /** Returns a version's files, oldest first. */
  synchronized List<DataFile> files(long version) throws IOException {
    reaching(version);
    Map.Entry<Long, List<DataFile>> known = lists.floorEntry(version);
    if (known != null && known.getKey() == version) {
      return known.getValue();
    }
    Collection<DataFile> applied =
        known == null || version - known.getKey() > MOST_ENTRIES_APPLIED
            ? null
            : apply(known.getValue(), known.getKey(), version).orElse(null);
    Collection<DataFile> found = applied != null ? applied : open(version).files();
    List<DataFile> files = found.stream().sorted(DataFile.OLDEST_FIRST).toList();
    if (lists.size() == LISTS_KEPT) {
      lists.pollFirstEntry();
    }
    lists.put(version, files);
    return files;
  }

  /** Returns a later version's files, unless an entry on the way has expired. */
  private Optional<Collection<DataFile>> apply(List<DataFile> start, long after, long to)
      throws IOException {
    Map<String, DataFile> files = new LinkedHashMap<>();
    start.forEach(file -> files.put(file.decodedPath(), file));
    for (long version = after + 1; version <= to; version++) {
      FileChanges changes = LogEntry.read(root, version).map(LogEntry::all).orElse(null);
      if (changes == null) {
        return Optional.empty();
      }
      // A file that gets another deletion vector is both removed and added.
      changes.removed().forEach(file -> files.remove(file.decodedPath()));
      changes.added().forEach(file -> files.put(file.decodedPath(), file));
    }
    return Optional.of(files.values());
  }

  private TableVersion open(long version) {
    return log().at(version).orElseThrow(() -> gone(version));
  }

  private RefusedException gone(long version) {
    return lost("no longer has version " + version + " in its log");
  }

  /** Tells a reader that it cannot go on, since the table is as this sentence ends. */
  RefusedException lost(String fact) {
    return new RefusedException("the table " + root.label() + " " + fact, remedy);
  }
}
