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
 * @param inputs one for each input of the flow
 * @param deadLetters the files, beside the shards, of the records that the sources rejected
 * @param totalRows of this batch and all before it
 * @param totalBytes of this batch and all before it
 */
public record Manifest(
    long id,
    long generation,
    long batch,
    Instant sealedAt,
    String columns,
    List<Shard> shards,
    List<Input> inputs,
    List<String> deadLetters,
    long totalRows,
    long totalBytes)
    implements Serializable {
  /** A shard, numbered by its place in the manifest, and the lane that it goes out on. */
  public record Shard(int number, int lane, ShardFile file) implements Serializable {}

  /** How far an input has been read, with its counts since the flow began. */
  public record Input(String source, @Nullable String position, long read, long rejected)
      implements Serializable {}

  public StructType schema() {
    return (StructType) DataType.fromJson(columns);
  }

  public long bytes() {
    return shards.stream().mapToLong(shard -> shard.file().bytes()).sum();
  }
}
