package dev.outfall.api.sink;

import dev.outfall.api.row.Rows;
import java.io.Serializable;

/** Writes shards where readers of the destination do not yet see them. */
@FunctionalInterface
public interface Stager extends Serializable {
  /**
   * Stages one shard, in a task or on the driver. Other attempts may stage the same shard at the
   * same time, so whatever is written needs a name that is unique to this call.
   *
   * @return a short description of what was staged, for the commit
   * @throws RowsRefusedException if the destination will never take one of the rows; the engine
   *     then stages the shard in parts
   */
  String stage(int shard, Rows rows) throws Exception;
}
