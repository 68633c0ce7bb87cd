package dev.outfall.engine.outbox;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.Receipt;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Records;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One flow's sealed batches and how far they are delivered. A flow's thread publishes and a sink's
 * thread settles; another process may open it to look. Opening reads two records, however many
 * batches there have been.
 */
public final class Outbox {
  /** Delivered batches only help {@code verify} to name rows, so few need to be kept. */
  private static final int MOST_RETAINED_BATCHES = 200;

  private static final long MOST_RETAINED_BYTES = 2L << 30;

  private final FlowFolder folder;
  private volatile @Nullable Manifest last;
  private volatile Cursor cursor;
  private long firstRetained;

  private Outbox(FlowFolder folder, Cursor cursor) {
    this.folder = folder;
    this.cursor = cursor;
  }

  public static Outbox open(FlowFolder folder) throws IOException {
    // The cursor first: beside a live run, it is then never ahead of the listing.
    Outbox outbox = new Outbox(folder, cursor(folder));
    while (true) {
      List<Long> batches =
          folder.manifests().list().stream()
              .map(Location.Entry::name)
              .filter(name -> name.matches("\\d+\\.json"))
              .map(name -> Long.parseLong(name.replace(".json", "")))
              .sorted()
              .toList();
      if (batches.isEmpty()) {
        break;
      }
      outbox.firstRetained = batches.get(0);
      outbox.last = outbox.retained(batches.get(batches.size() - 1)).orElse(null);
      if (outbox.last != null) {
        break;
      }
      // A live run sealed another batch and pruned this one in between.
    }
    if (outbox.cursor.batch() > outbox.lastBatch()) {
      throw Records.damaged(folder.manifest(outbox.cursor.batch()), "the manifest is missing");
    }
    return outbox;
  }

  /** Reads only the cursor, whatever has become of the rest. */
  public static Cursor cursor(FlowFolder folder) throws IOException {
    return Records.read(folder.cursor(), Cursor.class).orElse(Cursor.START);
  }

  /** Opens the outboxes of several flows. */
  public static List<Outbox> open(List<FlowFolder> folders) throws IOException {
    List<Outbox> outboxes = new ArrayList<>();
    for (FlowFolder folder : folders) {
      outboxes.add(open(folder));
    }
    return outboxes;
  }

  public FlowFolder folder() {
    return folder;
  }

  public Cursor cursor() {
    return cursor;
  }

  public Optional<Manifest> last() {
    return Optional.ofNullable(last);
  }

  /** Returns the number of the last sealed batch, or -1. */
  public long lastBatch() {
    return last().map(Manifest::batch).orElse(-1L);
  }

  public Backlog backlog() {
    Cursor delivered = cursor;
    return last()
        .map(
            newest ->
                new Backlog(
                    newest.batch() - delivered.batch(),
                    newest.totalRows() - delivered.committed() - delivered.rejected(),
                    newest.totalBytes() - delivered.bytes()))
        .orElse(new Backlog(0, 0, 0));
  }

  /** Returns a manifest unless it was pruned. */
  public Optional<Manifest> retained(long batch) throws IOException {
    return Records.read(folder.manifest(batch), Manifest.class);
  }

  /** Returns the next batch to deliver. */
  public Optional<Manifest> oldestPending() throws IOException {
    long batch = cursor.batch() + 1;
    if (batch > lastBatch()) {
      return Optional.empty();
    }
    return Optional.of(
        retained(batch)
            .orElseThrow(
                () ->
                    Records.damaged(
                        folder.manifest(batch),
                        "the manifest of an undelivered batch is missing")));
  }

  /** Seals a batch by writing its manifest. Delivery sees it only after {@link #release}. */
  public void publish(Manifest manifest) throws IOException {
    if (!folder.manifest(manifest.batch()).createIfAbsent(Records.encode(manifest))) {
      throw new RefusedException(
          "another process sealed batch " + manifest.batch() + " on this storage",
          "let only one run use a storage folder");
    }
  }

  /** Moves a published batch's dead letters to where they last, and offers it for delivery. */
  public void release(Manifest manifest) throws IOException {
    for (String name : manifest.deadLetters()) {
      Location draft = folder.shards(manifest.batch()).resolve(name);
      if (draft.exists()) {
        draft.moveTo(DeadLetters.ofSources(folder, manifest.batch(), name));
      }
    }
    last = manifest;
  }

  /** Finishes a seal that was interrupted after its manifest, and clears one that was before it. */
  public void recover() throws IOException {
    Optional<Manifest> newest = retained(lastBatch() + 1).or(this::last);
    if (newest.isPresent()) {
      release(newest.get());
    }
    folder.shards(lastBatch() + 1).delete();
  }

  /**
   * Records that the oldest pending batch is wholly delivered, less its dead letters.
   *
   * @param receipts what the destination holds now
   */
  public void settle(Manifest manifest, Map<Integer, Receipt> receipts, String target)
      throws IOException {
    LongSummaryStatistics rejected = new LongSummaryStatistics();
    long rows = 0;
    long digest = 0;
    long growth = 0;
    for (Manifest.Shard shard : manifest.shards()) {
      DeadLetters.readShard(
          folder, manifest.batch(), shard.number(), row -> rejected.accept(row.hash()));
      rows += shard.file().rows();
      digest += shard.file().digest();
      growth += shard.file().growth();
    }
    long committed = rows - rejected.getCount();
    Cursor kept = manifest.replaces() ? Cursor.START : cursor;
    Cursor next =
        new Cursor(
            manifest.batch(),
            cursor.start(),
            receipts,
            target,
            cursor.committed() + committed + manifest.sent().committed(),
            cursor.rejected() + rejected.getCount() + manifest.sent().rejected(),
            kept.standing() + growth - rejected.getCount(),
            kept.digest() + digest - rejected.getSum(),
            cursor.unsealed() + manifest.sent().committed(),
            manifest.totalBytes());
    folder.cursor().replace(Records.encode(next));
    cursor = next;
  }

  /**
   * Tells whether the next batch is the first since a full refresh, and must remove what the
   * destination holds.
   */
  public boolean owesSweep() {
    return last == null && cursor.start() == Cursor.Start.STALE;
  }

  /** Removes delivered batches. The last manifest stays, since it holds the flow's totals. */
  public void prune(Duration retention) throws IOException {
    for (; firstRetained <= cursor.batch(); firstRetained++) {
      Optional<Manifest> oldest = retained(firstRetained);
      if (oldest.isPresent() && isKept(oldest.get(), retention)) {
        return;
      }
      folder.shards(firstRetained).delete();
      if (firstRetained == lastBatch()) {
        return;
      }
      folder.manifest(firstRetained).delete();
    }
  }

  private boolean isKept(Manifest delivered, Duration retention) {
    return Duration.between(delivered.sealedAt(), Instant.now()).compareTo(retention) < 0
        && cursor.batch() - delivered.batch() < MOST_RETAINED_BATCHES
        && cursor.bytes() - delivered.totalBytes() + delivered.bytes() <= MOST_RETAINED_BYTES;
  }
}
