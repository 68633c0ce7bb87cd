package dev.outfall.engine.outbox;

import dev.outfall.api.model.Expectation;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.storage.Aliases;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A sealed batch. Once it is published its rows are final, whatever a replay would compute.
 *
 * @param id random, so that a receipt tells this batch from another with the same number
 * @param queryBatch Spark's number of the last batch that the flow's query computed
 * @param amendment null unless it is a redrive or a repair
 * @param columns the rows' schema, as Spark's JSON
 * @param replaces whether its rows take the place of all earlier ones
 * @param inputs one for each stream or snapshot that the flow reads
 * @param tables by name, the version of each table that it read whole or by its changes
 * @param refresh how a view's rows were worked out
 * @param expectations the counts of this batch and all before it
 * @param deadLetters the files, beside the shards, of the records that were rejected on the way
 * @param totalRows of this batch and all before it
 * @param totalBytes of this batch and all before it
 * @param totalLate the input rows that came behind the watermark, in this batch and all before it
 */
public record Manifest(
    long id,
    long generation,
    long batch,
    long queryBatch,
    @Nullable Amendment amendment,
    Instant sealedAt,
    String columns,
    boolean replaces,
    List<Shard> shards,
    Sent sent,
    List<Input> inputs,
    Map<String, StoredTable.Version> tables,
    @Nullable Refresh refresh,
    List<Checked> expectations,
    List<String> deadLetters,
    long totalRows,
    long totalBytes,
    long totalLate)
    implements Serializable {

  /** A shard, numbered by its place in the manifest, and the lane that it goes out on. */
  public record Shard(int number, int lane, ShardFile file) implements Serializable {}

  /**
   * One refresh of a view.
   *
   * @param definition a hash of all that its rows follow from, besides its inputs' rows
   * @param columns those that its query gave, which are fewer than the table's once one was removed
   * @param round when the pass over the views began in which it took place
   */
  public record Refresh(
      String definition, List<String> columns, boolean incremental, String reason, Instant round)
      implements Serializable {
    /** Why a table's first refresh computes all of it. */
    public static final String FIRST = "it is new";
  }

  /** How many rows met an expectation, and how many did not. */
  public record Checked(String name, Expectation.Action action, long passed, long failed)
      implements Serializable {
    public Checked plus(Checked later) {
      return new Checked(name, later.action, passed + later.passed, failed + later.failed);
    }
  }

  /**
   * The rows that are in no shard: they went to the sink in real time, or an expectation dropped
   * them.
   */
  public record Sent(long committed, long rejected) implements Serializable {
    public static final Sent NONE = new Sent(0, 0);

    public Sent plus(Sent other) {
      return new Sent(committed + other.committed, rejected + other.rejected);
    }
  }

  /**
   * Where the query's batch starts and ends in an input, with the input's counts since the flow
   * began.
   *
   * @param letters the files of dead letters that it read instead
   */
  public record Input(
      String source,
      @Nullable String from,
      @Nullable String position,
      List<String> letters,
      long read,
      long rejected)
      implements Serializable {
    public static Input unread(String source) {
      return new Input(source, null, null, List.of(), 0, 0);
    }
  }

  /** Tells whether shards are worth a Spark job, which takes longer to start than to send few. */
  public static boolean isWorthAJob(long bytes) {
    return bytes >= 1 << 20;
  }

  public boolean is(Amendment.Purpose purpose) {
    return amendment != null && amendment.purpose() == purpose;
  }

  /** Returns the batch in which its rows first came. */
  public long asOf() {
    return amendment == null ? batch : amendment.asOf();
  }

  /** Returns it with other names for its sources and tables. */
  Manifest renamed(UnaryOperator<String> name) {
    return new Manifest(
        id,
        generation,
        batch,
        queryBatch,
        amendment,
        sealedAt,
        columns,
        replaces,
        shards,
        sent,
        inputs.stream()
            .map(
                input ->
                    new Input(
                        name.apply(input.source()),
                        input.from(),
                        input.position(),
                        input.letters(),
                        input.read(),
                        input.rejected()))
            .toList(),
        Aliases.renameKeys(tables, name),
        refresh,
        expectations,
        deadLetters,
        totalRows,
        totalBytes,
        totalLate);
  }

  public StructType schema() {
    return (StructType) DataType.fromJson(columns);
  }

  public long bytes() {
    return shards.stream().mapToLong(shard -> shard.file().bytes()).sum();
  }
}
