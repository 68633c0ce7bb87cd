package dev.outfall.engine.outbox;

import java.io.IOException;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * What came of the rows of some delivered shards.
 *
 * @param growth how many rows the destination gained
 * @param digest the sum of their hashes
 */
public record Tally(long committed, long rejected, long growth, long digest) {
  public static Tally of(List<DeliveredShard> shards) throws IOException {
    long rows = 0;
    long growth = 0;
    long digest = 0;
    LongSummaryStatistics puts = new LongSummaryStatistics();
    LongSummaryStatistics deletes = new LongSummaryStatistics();
    for (DeliveredShard shard : shards) {
      shard.readLetters(row -> (row.delete() ? deletes : puts).accept(row.hash()));
      rows += shard.file().rows();
      growth += shard.file().growth();
      digest += shard.file().digest();
    }
    long rejected = puts.getCount() + deletes.getCount();
    return new Tally(
        rows - rejected,
        rejected,
        growth - puts.getCount() + deletes.getCount(),
        digest - puts.getSum() + deletes.getSum());
  }
}
