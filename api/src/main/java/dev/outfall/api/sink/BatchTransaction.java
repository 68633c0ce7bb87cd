package dev.outfall.api.sink;

import java.util.List;
import java.util.Optional;

/** One attempt to commit a batch, on the driver. */
public interface BatchTransaction extends AutoCloseable {
  /** Returns the flow's receipt as this transaction found it. The engine decides what follows. */
  Optional<Receipt> receipt();

  /** Returns what tasks run to stage the shards of the batch with this number. */
  Stager stager(long batch) throws Exception;

  /**
   * Commits the staged shards and the new receipt in one step, and only if the flow still has the
   * receipt that was found. After a throw the outcome is unknown: delete nothing, since the engine
   * reads the receipt to learn it.
   *
   * @param staged what each call of the stager returned, in order
   * @throws RowsRefusedException if a bad row showed only now. Nothing is committed, all staging is
   *     undone and the transaction goes on. The engine stages every shard again, and this time the
   *     stager must refuse that row.
   */
  void commit(Receipt receipt, List<String> staged) throws Exception;

  /** Removes shards that were staged for a batch whose commit will never be called. */
  default void discard(List<String> staged) throws Exception {}

  /** May remove what this attempt staged, unless {@link #commit} was called. */
  @Override
  default void close() throws Exception {}
}
