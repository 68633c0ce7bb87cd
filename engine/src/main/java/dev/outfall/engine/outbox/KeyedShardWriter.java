package dev.outfall.engine.outbox;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Values;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * Deals one task's rows out to lanes by their key. Since a lane delivers its shards in order, a
 * key's rows keep theirs with no shuffle.
 *
 * @param lanes may differ from batch to batch, since batches go out one after another
 */
public record KeyedShardWriter(Location folder, StructType columns, List<String> key, int lanes)
    implements Serializable {

  /** A shard that must go out on this lane. */
  public record LaneFile(int lane, ShardFile file) implements Serializable {}

  /**
   * Writes all the rows.
   *
   * @param task chooses the lane of rows with a null in their key, which have no order to keep
   */
  public List<LaneFile> write(EncodedRows rows, int task) throws IOException {
    CopiedRow copy = new CopiedRow(columns);
    KeyColumns keyColumns = new KeyColumns(columns, key, false);

    List<ShardWriter> writers =
        Stream.generate(() -> new ShardWriter(folder, columns)).limit(lanes).toList();
    try {
      while (rows.next()) {
        Values row = copy.from(rows).values();
        long choice = keyColumns.firstNull(row) == null ? keyColumns.hash(row) : task;
        writers.get(Math.floorMod(choice, lanes)).add(rows);
      }
      List<LaneFile> files = new ArrayList<>();
      for (int lane = 0; lane < lanes; lane++) {
        for (ShardFile file : writers.get(lane).finish()) {
          files.add(new LaneFile(lane, file));
        }
      }
      return files;
    } finally {
      for (ShardWriter writer : writers) {
        writer.close();
      }
    }
  }
}
