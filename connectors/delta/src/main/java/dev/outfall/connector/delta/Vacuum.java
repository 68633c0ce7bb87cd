package dev.outfall.connector.delta;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;

/** Deletes the files and log entries that only versions before a horizon need. */
final class Vacuum {
  /** A sweep lists every file, so it waits for this many versions to expire, or for this long. */
  private static final int WORTH_A_SWEEP = 10;

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** Nor does it come more often than this in one period of retention. */
  private static final int SWEEPS_PER_RETENTION = 10;

  private final TableHistory history;
  private String sweptTable = "";
  private long sweptVersion;
  private Instant sweptAt = Instant.EPOCH;

  Vacuum(TableHistory history) {
    this.history = history;
  }

  /**
   * Sweeps if that is due.
   *
   * @param needed the horizon never passes this version
   */
  void run(TableHistory.Head head, long needed, Duration usualRetention) throws IOException {
    TableDefinition table = head.definition();
    Duration retention =
        TableProperties.interval(table, TableProperties.FILE_RETENTION).orElse(usualRetention);
    long limit = Math.min(needed, head.version());
    Instant now = Instant.now();
    if (table.id().equals(sweptTable) && !isDue(limit, retention, now)) {
      return;
    }
    LogFolder log = LogFolder.list(history.root());
    NavigableMap<Long, Instant> entries = log.entries();
    long horizon = lastBefore(entries.headMap(limit, true), now.minus(retention));
    // Without a checkpoint at or before it, a version of a shortened log cannot be listed.
    if (horizon >= 0 && (entries.containsKey(0L) || log.checkpoints().floor(horizon) != null)) {
      Instant committed = requireNonNull(entries.get(horizon));
      sweep(history.root(), "", named(horizon, head.version()), committed);
      Duration logRetention =
          TableProperties.interval(table, TableProperties.LOG_RETENTION).orElse(Duration.ZERO);
      Long checkpoint =
          log.checkpoints()
              .floor(lastBefore(entries.headMap(horizon, true), now.minus(logRetention)));
      log.deleteBefore(checkpoint == null ? 0 : checkpoint, committed);
    }
    sweptTable = table.id();
    sweptVersion = Math.max(horizon, entries.firstKey() - 1);
    sweptAt = now;
  }

  private boolean isDue(long limit, Duration retention, Instant now) throws IOException {
    Duration waited = Duration.between(sweptAt, now);
    long next = sweptVersion + (waited.compareTo(LONGEST_WAIT) < 0 ? WORTH_A_SWEEP : 1);
    return next <= limit
        && waited.compareTo(retention.dividedBy(SWEEPS_PER_RETENTION)) >= 0
        && LogFolder.entry(history.root(), next)
            .stat()
            .map(entry -> !entry.modified().isAfter(now.minus(retention)))
            .orElse(true);
  }

  /** Returns the last version that, like all before it, was committed by a time; or -1. */
  private static long lastBefore(NavigableMap<Long, Instant> entries, Instant time) {
    return entries.entrySet().stream()
        .takeWhile(entry -> !entry.getValue().isAfter(time))
        .mapToLong(Map.Entry::getKey)
        .max()
        .orElse(-1);
  }

  /** Returns the paths that the horizon's version and the commits after it need. */
  private Set<String> named(long horizon, long latest) throws IOException {
    Set<String> paths = new HashSet<>();
    history.files(horizon).forEach(file -> paths.add(file.decodedPath()));
    for (long version = horizon + 1; version <= latest; version++) {
      history.entry(version).all().written().forEach(file -> paths.add(file.decodedPath()));
    }
    return paths;
  }

  /**
   * Deletes a folder's other Parquet files, and tells whether that left it empty.
   *
   * @param writtenBy a later file may be waiting for its commit
   */
  private static boolean sweep(Location folder, String path, Set<String> named, Instant writtenBy)
      throws IOException {
    boolean isEmpty = true;
    for (Location.Entry entry : folder.list()) {
      Location inside = folder.resolve(entry.name());
      String name = path + entry.name();
      boolean isWaste =
          entry.isFolder()
              ? !name.equals(LogFolder.NAME) && sweep(inside, name + "/", named, writtenBy)
              : name.endsWith(".parquet")
                  && !named.contains(name)
                  && !entry.modified().isAfter(writtenBy);
      if (isWaste) {
        inside.delete();
      }
      isEmpty &= isWaste;
    }
    return isEmpty;
  }
}
