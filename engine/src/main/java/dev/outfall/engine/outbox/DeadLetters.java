package dev.outfall.engine.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.outfall.api.connector.Location;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Records;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file of dead letters being written, one to a line, and the names of finished ones. */
public final class DeadLetters implements Closeable {
  private static final String ENDING = ".jsonl";

  private final String name = UUID.randomUUID() + ENDING;
  private final Location file;
  private @Nullable OutputStream out;
  private long count;

  /** Starts a draft in a folder. No file is made until the first letter. */
  public DeadLetters(Location folder) {
    this.file = folder.resolve(name);
  }

  public void add(DeadLetter letter) throws IOException {
    if (out == null) {
      out = file.create();
    }
    out.write(Records.encode(letter));
    count++;
  }

  public long count() {
    return count;
  }

  public String name() {
    return name;
  }

  public Location file() {
    return file;
  }

  @Override
  public void close() throws IOException {
    if (out != null) {
      out.close();
    }
  }

  static Location ofSources(FlowFolder flow, long batch, String draftName) {
    return flow.deadLetters().resolve(batch + "-source-" + draftName);
  }

  /** Names what one attempt on a shard added to the letters of the attempts before it. */
  public static Location ofShard(FlowFolder flow, long batch, int shard, int round) {
    return flow.deadLetters().resolve(batch + "-sink-" + shard + "-" + round + ENDING);
  }

  /**
   * Reads the letters of a shard.
   *
   * @return the first round that has none
   */
  public static int readShard(
      FlowFolder flow, long batch, int shard, Consumer<DeadLetter.ShardRow> rows)
      throws IOException {
    int round = 0;
    for (; ofShard(flow, batch, shard, round).exists(); round++) {
      Location file = ofShard(flow, batch, shard, round);
      try (BufferedReader lines = lines(file)) {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          rows.accept(requireNonNull(Records.decode(file, line, DeadLetter.class).row()));
        }
      }
    }
    return round;
  }

  public static BufferedReader lines(Location file) throws IOException {
    return new BufferedReader(new InputStreamReader(file.open(), UTF_8));
  }
}
