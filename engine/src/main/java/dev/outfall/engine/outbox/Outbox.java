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
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One flow's sealed batches and how far they are delivered. A flow's thread publishes and a sink's
 * thread settles; another process may open it to look. Opening reads two records, however many
 * batches there have been.
 */
public final class Outbox {
  /**
   * Delivered batches only help {@code verify} to name and restore rows, so few need to be kept.
   */
  private static final int MOST_RETAINED_BATCHES = 200;

  private static final long MOST_RETAINED_BYTES = 2L << 30;

  private final FlowFolder folder;
  private volatile @Nullable Manifest last;
  private volatile Cursor cursor;
  private volatile long firstRetained;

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

  /** Returns Spark's number of the last batch that the flow's query computed, or -1. */
  public long lastQueryBatch() {
    return last().map(Manifest::queryBatch).orElse(-1L);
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
    return Records.read(folder.manifest(batch), Manifest.class)
        .map(manifest -> manifest.renamed(folder.aliases()::declared));
  }

  /**
   * Returns, in order, the shards that are left of the delivered batches from this one on. Those of
   * repairs only say again what others have.
   */
  public List<DeliveredShard> deliveredSince(long first) throws IOException {
    List<DeliveredShard> shards = new ArrayList<>();
    for (long batch = Math.max(first, firstRetained); batch <= cursor.batch(); batch++) {
      shards.addAll(delivered(batch));
    }
    return shards;
  }

  List<DeliveredShard> delivered(long batch) throws IOException {
    List<DeliveredShard> shards = new ArrayList<>();
    Optional<Manifest> manifest =
        retained(batch).filter(kept -> !kept.is(Amendment.Purpose.REPAIR));
    for (DeliveredShard shard :
        manifest.map(kept -> DeliveredShard.of(folder, kept)).orElse(List.of())) {
      if (shard.isRetained()) {
        shards.add(shard);
      }
    }
    return shards;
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
    if (!folder
        .manifest(manifest.batch())
        .createIfAbsent(Records.encode(manifest.renamed(folder.aliases()::stored)))) {
      throw new RefusedException(
          "another process sealed batch " + manifest.batch() + " on this storage",
          "let only one run use a storage folder");
    }
  }

  /**
   * Moves a published batch's dead letters to where they last, retires those that it tries again,
   * and offers it for delivery.
   */
  public void release(Manifest manifest) throws IOException {
    for (int i = 0; i < manifest.deadLetters().size(); i++) {
      Location draft = folder.shards(manifest.batch()).resolve(manifest.deadLetters().get(i));
      if (draft.exists()) {
        draft.moveTo(LetterFile.ofQuery(folder, manifest.batch(), i).location());
      }
    }
    for (String name :
        manifest.amendment() == null ? List.<String>of() : manifest.amendment().retires()) {
      new LetterFile(folder, name).retire();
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
    Cursor next =
        cursor.after(manifest, Tally.of(DeliveredShard.of(folder, manifest)), receipts, target);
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
    for (long batch = firstRetained; batch <= cursor.batch(); firstRetained = ++batch) {
      Optional<Manifest> oldest = retained(batch);
      if (oldest.isPresent() && isKept(oldest.get(), retention)) {
        return;
      }
      Optional<KeyLedger> ledger = KeyLedger.of(this);
      if (ledger.isPresent()) {
        ledger.get().absorb(batch);
      }
      folder.shards(batch).delete();
      if (batch == lastBatch()) {
        return;
      }
      folder.manifest(batch).delete();
    }
  }

  private boolean isKept(Manifest delivered, Duration retention) {
    // A repair or redrive of an overwrite sends all of its result again.
    if (delivered.replaces() && delivered.batch() >= cursor.firstStanding()) {
      return true;
    }
    return Duration.between(delivered.sealedAt(), Instant.now()).compareTo(retention) < 0
        && cursor.batch() - delivered.batch() < MOST_RETAINED_BATCHES
        && cursor.bytes() - delivered.totalBytes() + delivered.bytes() <= MOST_RETAINED_BYTES;
  }
}
