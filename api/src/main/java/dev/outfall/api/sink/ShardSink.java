package dev.outfall.api.sink;

import java.io.Serializable;

/**
 * A sink that commits each shard by itself, as a database or a broker does. It is sent to tasks.
 * Shards go out over lanes: those of one lane in order, and the lanes side by side.
 */
public non-sealed interface ShardSink extends Sink, Serializable {
  /**
   * Starts a transaction on a lane, in a task or on the driver. It must wait for, fence or later
   * conflict with any other transaction on that lane, a dead process's too.
   */
  ShardTransaction begin(FlowId flow, int lane) throws Exception;
}
