package dev.outfall.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.engine.storage.Records;
import java.io.IOException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.internal.SQLConf;

/** Knows the layout of Spark's checkpoint well enough to keep it in step with the outbox. */
public final class Checkpoint {
  private static final Pattern NUMBERED = Pattern.compile("(\\d+)(?:[._].*)?");

  /** Spark reads the last two, and one after them may be abandoned. */
  private static final int ENTRIES_KEPT = 10;

  /**
   * Spark takes a setting that an entry lacks to be as in its old versions. Those drop the source
   * under a filter that is never true, so that its rows and bad rows would be passed over unread.
   */
  private static final String SETTINGS =
      "{\"%s\":\"false\"}".formatted(SQLConf.PRUNE_FILTERS_CAN_PRUNE_STREAMING_SUBPLAN().key());

  private final Location root;

  public Checkpoint(Location root) {
    this.root = root;
  }

  /** Returns the path as Spark wants it. */
  public String path() {
    return new org.apache.hadoop.fs.Path(root.uri()).toString();
  }

  /** Returns the last batch that Spark recorded as finished, or -1. */
  public long lastCommitted() throws IOException {
    return last("commits");
  }

  public boolean hasBegun(long batch) throws IOException {
    return last("offsets") >= batch;
  }

  /** Notes, as Spark would, that a batch of one source and no state is planned. */
  public void begin(long batch) throws IOException {
    if (batch == 0) {
      boolean unused =
          root.resolve("metadata")
              .createIfAbsent("{\"id\":\"%s\"}".formatted(UUID.randomUUID()).getBytes(UTF_8));
    }
    add(
        "offsets",
        batch,
        "{\"batchWatermarkMs\":0,\"batchTimestampMs\":"
            + System.currentTimeMillis()
            + ",\"conf\":"
            + SETTINGS
            + "}\n"
            + batch);
  }

  /** Notes that such a batch is finished. */
  public void commit(long batch) throws IOException {
    add("commits", batch, "{\"nextBatchWatermarkMs\":0}");
    root.resolve("offsets/" + (batch - ENTRIES_KEPT)).delete();
    root.resolve("commits/" + (batch - ENTRIES_KEPT)).delete();
  }

  private void add(String log, long batch, String content) throws IOException {
    if (!root.resolve(log + "/" + batch).createIfAbsent(("v1\n" + content).getBytes(UTF_8))) {
      throw new RefusedException(
          "another process ran batch " + batch + " on this storage",
          "let only one run use a storage folder");
    }
  }

  /**
   * Checks that Spark is at the last sealed batch, or about to replay it.
   *
   * @throws RefusedException if only a part of the storage was lost or restored
   */
  public void check(long lastSealed) throws IOException {
    long planned = last("offsets");
    long committed = lastCommitted();
    boolean inStep =
        committed == lastSealed
            ? planned == lastSealed || planned == lastSealed + 1
            : committed == lastSealed - 1 && planned == lastSealed;
    if (!inStep) {
      throw Records.damaged(
          root, "it does not match the " + (lastSealed + 1) + " batches that are sealed");
    }
  }

  /**
   * Forgets a batch that was planned but never sealed. Nothing depends on it, and planning it anew
   * lets it see mended files and an edited query.
   */
  public void abandonAfter(long lastSealed) throws IOException {
    check(lastSealed);
    if (lastSealed < 0) {
      root.delete();
    } else if (last("offsets") > lastSealed) {
      // Batch n writes state version n + 1. A snapshot of it would outrank the new attempt's
      // changes.
      deleteState(root.resolve("state"), lastSealed + 2);
      root.resolve("offsets/" + (lastSealed + 1)).delete();
    }
  }

  /**
   * Tells whether the last batch moved the watermark, and so may have closed windows. A query that
   * goes on then runs one more batch to give their rows, but one that starts anew forgets to.
   */
  public boolean owesClosedWindows() throws IOException {
    long batch = lastCommitted();
    return batch >= 0
        && batch == last("offsets")
        && metadata("commits/" + batch).path("nextBatchWatermarkMs").asLong()
            > metadata("offsets/" + batch).path("batchWatermarkMs").asLong();
  }

  /** An entry of either log has its version on the first line, and JSON on the second. */
  private JsonNode metadata(String entry) throws IOException {
    Location file = root.resolve(entry);
    return new ObjectMapper()
        .readTree(
            new String(file.readAll(), UTF_8)
                .lines()
                .skip(1)
                .findFirst()
                .orElseThrow(() -> Records.damaged(file, "it is cut short")));
  }

  private static void deleteState(Location folder, long version) throws IOException {
    for (Location.Entry entry : folder.list()) {
      if (entry.isFolder() && !entry.name().startsWith("_") && !entry.name().equals("SSTs")) {
        deleteState(folder.resolve(entry.name()), version);
      } else if (!entry.isFolder() && number(entry) == version) {
        folder.resolve(entry.name()).delete();
      }
    }
  }

  private long last(String log) throws IOException {
    return root.resolve(log).list().stream().mapToLong(Checkpoint::number).max().orElse(-1);
  }

  private static long number(Location.Entry entry) {
    Matcher matcher = NUMBERED.matcher(entry.name());
    return matcher.matches() ? Long.parseLong(matcher.group(1)) : -1;
  }
}
