package dev.outfall.api.sink;

import dev.outfall.api.row.Rows;
import java.util.Optional;

/** One attempt to commit a shard, on one thread. */
public interface ShardTransaction extends AutoCloseable {
  /** Returns the lane's receipt as this transaction found it. The engine decides what follows. */
  Optional<Receipt> receipt();

  /**
   * Sends all the rows, and returns once the destination has judged them. On an exactly-once sink
   * nothing is visible yet. The engine calls this again with parts of a refused range.
   *
   * @throws RowsRefusedException if the destination will never take one of them
   */
  void write(Rows rows) throws Exception;

  /**
   * Commits what was written and the new receipt in one step, and only if the lane still holds the
   * receipt that was found. After a throw the outcome is unknown: delete nothing, since the engine
   * reads the receipt to learn it.
   */
  void commit(Receipt receipt) throws Exception;

  /** Rolls back, unless {@link #commit} was called. */
  @Override
  void close() throws Exception;
}
