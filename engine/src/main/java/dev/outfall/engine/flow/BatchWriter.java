package dev.outfall.engine.flow;

import dev.outfall.api.RefusedException;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.spark.Frames;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What is done with a batch's rows before its manifest is published. */
interface BatchWriter {
  /**
   * What came of them.
   *
   * @param deadLetters the names of drafts in the batch's folder
   */
  record Written(List<Manifest.Shard> shards, Manifest.Sent sent, List<String> deadLetters) {}

  Written write(Dataset<Row> rows, long batch);

  /** Refuses a batch whose rows Spark has chosen to shuffle, where the planner counted on none. */
  static void requireNoShuffle(Dataset<Row> rows, String why) {
    if (Frames.shuffles(rows)) {
      throw new RefusedException(
          "Spark would shuffle the rows for a join, subquery or repartitioning, " + why,
          "do not repartition them, and add the hint /*+ BROADCAST(name) */ for a side that is no"
              + " stream");
    }
  }
}
