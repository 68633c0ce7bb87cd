package dev.outfall.engine.outbox;

import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A sealed batch. Once it is published its rows are final, whatever a replay would compute.
 *
 * @param id random, so that a receipt tells this batch from another with the same number
 * @param columns the rows' schema, as Spark's JSON
 * @param replaces whether its rows take the place of all earlier ones
 * @param inputs one for each input of the flow
 * @param deadLetters the files, beside the shards, of the records that were rejected on the way
 * @param totalRows of this batch and all before it
 * @param totalBytes of this batch and all before it
 * @param totalLate the input rows that came behind the watermark, in this batch and all before it
 */
public record Manifest(
    long id,
    long generation,
    long batch,
    Instant sealedAt,
    String columns,
    boolean replaces,
    List<Shard> shards,
    Sent sent,
    List<Input> inputs,
    List<String> deadLetters,
    long totalRows,
    long totalBytes,
    long totalLate)
    implements Serializable {

  /** A shard, numbered by its place in the manifest, and the lane that it goes out on. */
  public record Shard(int number, int lane, ShardFile file) implements Serializable {}

  /** The rows that went to the sink in real time, and so are in no shard. */
  public record Sent(long committed, long rejected) implements Serializable {
    public static final Sent NONE = new Sent(0, 0);

    public Sent plus(Sent other) {
      return new Sent(committed + other.committed, rejected + other.rejected);
    }
  }

  /** Where the batch starts and ends in an input, with the input's counts since the flow began. */
  public record Input(
      String source, @Nullable String from, @Nullable String position, long read, long rejected)
      implements Serializable {
    public static Input unread(String source) {
      return new Input(source, null, null, 0, 0);
    }
  }

  public StructType schema() {
    return (StructType) DataType.fromJson(columns);
  }

  public long bytes() {
    return shards.stream().mapToLong(shard -> shard.file().bytes()).sum();
  }
}
