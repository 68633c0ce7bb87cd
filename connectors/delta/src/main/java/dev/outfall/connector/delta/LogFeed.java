package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.Slice;
import dev.outfall.connector.delta.TableHistory.Head;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows a table's log: perhaps a snapshot, and then commit by commit. */
final class LogFeed implements Feed {
  /** The most that one batch reads. A larger file is a batch by itself. */
  record Limits(long files, long bytes) {
    static final Limits USUAL = new Limits(1000, 256L << 20);
  }

  /** An object store charges for each request, and Spark asks for news a hundred times a second. */
  private static final Duration PAUSE_ON_AN_OBJECT_STORE = Duration.ofMillis(500);

  private final TableHistory history;
  private final FeedRows rows;
  private final Start start;
  private final Limits limits;
  private final String onRemoval;
  private final long end;
  private @Nullable String idleFrom;
  private @Nullable Head idleAt;
  private boolean resting;
  private long lookedAt;

  /**
   * Opens a feed.
   *
   * @param onRemoval the hint for a commit that removes rows
   */
  LogFeed(FeedRows rows, Start start, Limits limits, String onRemoval) throws IOException {
    this.history = rows.history();
    this.rows = rows;
    this.start = start;
    this.limits = limits;
    this.onRemoval = onRemoval;
    end =
        rows.context().continuous()
            ? Long.MAX_VALUE
            : history.latest().map(Head::version).orElse(-1L);
  }

  @Override
  public Optional<String> advance(@Nullable String from) throws IOException {
    if (resting && System.nanoTime() - lookedAt < PAUSE_ON_AN_OBJECT_STORE.toNanos()) {
      return Optional.empty();
    }
    lookedAt = System.nanoTime();
    Head head = history.latest().orElse(null);
    if (head != null && head.equals(idleAt) && Objects.equals(from, idleFrom)) {
      return Optional.empty();
    }
    Optional<Position> to =
        from == null ? first(head) : next(checked(Position.parse(from), head), head);
    idleFrom = from;
    idleAt = to.isEmpty() ? head : null;
    resting = to.isEmpty() && rows.context().continuous() && !history.root().isLocal();
    return to.map(Position::toString);
  }

  private Optional<Position> first(@Nullable Head head) throws IOException {
    String table = head == null ? "" : head.definition().id();
    long latest = head == null ? -1 : Math.min(end, head.version());
    if (start instanceof Start.Chosen chosen) {
      return Optional.of(Position.after(table, chosen.lastSkipped(history, latest)));
    }
    if (latest < 0) {
      return Optional.empty();
    }
    if (start instanceof Start.After after) {
      return next(checked(Position.after(table, after.version()), head), head);
    }
    return nextInSnapshot(Position.startOfSnapshot(table, latest));
  }

  private Position checked(Position position, @Nullable Head head) {
    if (position.table().isEmpty()) {
      return position;
    }
    if (head == null) {
      throw history.lost("was deleted after it was read");
    }
    if (!head.definition().id().equals(position.table())) {
      throw history.lost("was made anew after it was read");
    }
    if (head.version() < position.reach()) {
      throw history.lost(
          "ends at version " + head.version() + ", but was read up to version " + position.reach());
    }
    return position;
  }

  private Optional<Position> next(Position from, @Nullable Head head) throws IOException {
    if (head == null) {
      return Optional.empty();
    }
    return from.stage() == Position.Stage.IN_SNAPSHOT
        ? nextInSnapshot(from)
        : nextInCommits(from, head);
  }

  private Optional<Position> nextInSnapshot(Position from) throws IOException {
    List<DataFile> files = history.files(from.version());
    int read = from.files() + new Budget().take(files.subList(from.files(), files.size()));
    Position.Stage stage =
        read < files.size() ? Position.Stage.IN_SNAPSHOT : Position.Stage.SNAPSHOT_END;
    return files.isEmpty()
        ? Optional.empty()
        : Optional.of(new Position(from.table(), from.version(), stage, read));
  }

  private Optional<Position> nextInCommits(Position from, Head head) throws IOException {
    String table = head.definition().id();
    Budget budget = new Budget();
    long done = from.version();
    int skipped = from.inSnapshot() ? 0 : from.files();
    for (; done < Math.min(end, head.version()); done++) {
      List<ChangedFile> files = rows.filesOf(history.entry(done + 1)).orElse(null);
      if (files == null && budget.isUnused()) {
        throw removal(done + 1);
      }
      if (files == null) {
        break;
      }
      List<DataFile> unread = files.stream().skip(skipped).map(ChangedFile::file).toList();
      // Half of an update would look like a delete.
      boolean isWhole = files.stream().anyMatch(file -> file.mayHold(/* removed= */ true));
      int read = skipped + (isWhole ? budget.takeAllOrNone(unread) : budget.take(unread));
      if (read < files.size()) {
        return Optional.of(new Position(table, done, Position.Stage.IN_COMMITS, read));
      }
      skipped = 0;
    }
    return budget.isUnused() ? Optional.empty() : Optional.of(Position.after(table, done));
  }

  @Override
  public Slice read(@Nullable String fromText, String toText) throws IOException {
    Position to = checked(Position.parse(toText), history.latest().orElse(null));
    Position from = fromText == null ? origin(to) : Position.parse(fromText);
    return rows.read(to.inSnapshot() ? List.of(snapshot(from, to)) : commits(from, to));
  }

  private Position origin(Position first) {
    if (first.inSnapshot()) {
      return Position.startOfSnapshot(first.table(), first.version());
    }
    return start instanceof Start.After after
        ? Position.after(first.table(), after.version())
        : first;
  }

  private FeedRows.Stretch snapshot(Position from, Position to) throws IOException {
    long version = to.version();
    return new FeedRows.Stretch(
        version,
        rows.changeFeed() ? history.entry(version).time() : Instant.EPOCH,
        history.definition(version),
        rows.inserts(history.files(version).subList(from.files(), to.files())));
  }

  private List<FeedRows.Stretch> commits(Position from, Position to) throws IOException {
    List<FeedRows.Stretch> stretches = new ArrayList<>();
    TableDefinition table = null;
    for (long version = from.version() + 1; version <= to.reach(); version++) {
      LogEntry entry = history.entry(version);
      if (table == null || entry.redefines()) {
        table = history.definition(version);
      }
      List<ChangedFile> files = rows.filesOf(entry).orElseThrow(() -> removal(entry.version()));
      int first = version == from.version() + 1 && !from.inSnapshot() ? from.files() : 0;
      int last = version > to.version() ? to.files() : files.size();
      stretches.add(new FeedRows.Stretch(version, entry.time(), table, files.subList(first, last)));
    }
    return stretches;
  }

  private RefusedException removal(long version) {
    return new RefusedException(
        "version "
            + version
            + " of the table "
            + history.root().label()
            + " deleted or updated rows, which a stream of new rows cannot pass on",
        onRemoval);
  }

  /** What is left of one batch's limits. */
  private final class Budget {
    private long files;
    private long bytes;

    /** Takes as many of the next files as fit, and returns their number. */
    int take(List<DataFile> next) {
      int taken = 0;
      while (taken < next.size() && takeAllOrNone(List.of(next.get(taken))) > 0) {
        taken++;
      }
      return taken;
    }

    int takeAllOrNone(List<DataFile> next) {
      long size = DataFile.bytes(next);
      if (!hasRoomFor(next.size(), size)) {
        return 0;
      }
      files += next.size();
      bytes += size;
      return next.size();
    }

    private boolean hasRoomFor(int count, long size) {
      return isUnused() || (files + count <= limits.files() && bytes + size <= limits.bytes());
    }

    boolean isUnused() {
      return files == 0;
    }
  }
}
