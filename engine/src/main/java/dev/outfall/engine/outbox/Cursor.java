package dev.outfall.engine.outbox;

import dev.outfall.api.sink.Receipt;
import java.util.Map;

/**
 * What a flow has delivered. It is written after each batch, so the destination may be ahead.
 *
 * @param batch the last batch that is wholly delivered, or -1
 * @param receipts what an exactly-once destination then held, by lane
 * @param target where the rows went
 * @param standing the committed rows that were in shards, and that no overwrite has replaced
 * @param digest the sum of their hashes
 * @param unsealed the committed rows that were sent in real time
 * @param bytes the size of the delivered batches
 */
public record Cursor(
    long batch,
    Map<Integer, Receipt> receipts,
    String target,
    long committed,
    long rejected,
    long standing,
    long digest,
    long unsealed,
    long bytes) {
  static final Cursor START = new Cursor(-1, Map.of(), "", 0, 0, 0, 0, 0, 0);
}
