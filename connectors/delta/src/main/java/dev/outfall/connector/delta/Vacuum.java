package dev.outfall.connector.delta;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Deletes the files and log entries that only versions before a horizon need. */
final class Vacuum {
  /** A sweep lists every file, so it waits for this many versions to expire, or for this long. */
  private static final int WORTH_A_SWEEP = 10;

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** Nor does it come more often than this in one period of retention. */
  private static final int SWEEPS_PER_RETENTION = 10;

  /** The log, and what else Delta hides: such names, but for the change feed and partitions. */
  private static final Pattern FOREIGN = Pattern.compile("(?!_change_data$)[._][^=]*");

  private final TableHistory history;
  private final Duration longestWrite;
  private String sweptTable = "";
  private long sweptVersion;
  private Instant sweptAt = Instant.EPOCH;

  /** Takes how long a file that no commit names may still be waiting for one. */
  Vacuum(TableHistory history, Duration longestWrite) {
    this.history = history;
    this.longestWrite = longestWrite;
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
      Instant abandoned = Collections.min(List.of(committed, now.minus(longestWrite)));
      Set<String> named = named(horizon, head.version());
      Set<String> once =
          longestWrite.isZero() ? Set.of() : namedBy(entries.headMap(horizon, true).keySet());
      sweep(
          history.root(),
          file ->
              !named.contains(file.name())
                  && (once.contains(file.name()) || !file.modified().isAfter(abandoned)));
      Duration logRetention =
          TableProperties.interval(table, TableProperties.LOG_RETENTION).orElse(Duration.ZERO);
      Long checkpoint =
          log.checkpoints()
              .floor(lastBefore(entries.headMap(horizon, true), now.minus(logRetention)));
      log.deleteBefore(checkpoint == null ? 0 : checkpoint, abandoned);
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

  /** Returns the names of the files that the horizon's version and the commits after it need. */
  private Set<String> named(long horizon, long latest) throws IOException {
    Set<String> names = new HashSet<>();
    history.files(horizon).forEach(file -> names.add(name(file)));
    for (long version = horizon + 1; version <= latest; version++) {
      history.entry(version).all().written().forEach(file -> names.add(name(file)));
    }
    return names;
  }

  /** Returns the names of the files that some commits add or remove. */
  private Set<String> namedBy(Set<Long> versions) throws IOException {
    Set<String> names = new HashSet<>();
    for (long version : versions) {
      FileChanges changes = history.entry(version).all();
      Stream.concat(changes.written().stream(), changes.removed().stream())
          .forEach(file -> names.add(name(file)));
    }
    return names;
  }

  /** Leaves out the folders, since another writer may spell the way to a file as it likes. */
  private static String name(DataFile file) {
    return file.decodedPath().substring(file.decodedPath().lastIndexOf('/') + 1);
  }

  /** Deletes a folder's Parquet files that are waste, and tells whether the folder can go too. */
  private boolean sweep(Location folder, Predicate<Location.Entry> isWaste) throws IOException {
    // Where there are other writers, one may be about to put a file in it.
    boolean isEmpty = longestWrite.isZero();
    for (Location.Entry entry : folder.list()) {
      Location inside = folder.resolve(entry.name());
      boolean goes =
          !FOREIGN.matcher(entry.name()).matches()
              && (entry.isFolder()
                  ? sweep(inside, isWaste)
                  : entry.name().endsWith(".parquet") && isWaste.test(entry));
      if (goes) {
        inside.delete();
      }
      isEmpty &= goes;
    }
    return isEmpty;
  }
}
