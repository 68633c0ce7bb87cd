package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.connector.delta.spark.TaskRows;
import dev.outfall.formats.scan.ParquetScan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Joins a table's small files. A row is written again only when that makes its file several times
 * larger, so a few times in all.
 */
final class Compaction {
  private static final long SMALL_BYTES = 8 << 20;
  private static final int FEWEST_FILES = 16;
  private static final int LEAST_GROWTH = 4;

  /** These two bound the work of one call. */
  private static final long MOST_BYTES = 128 << 20;

  private static final int MOST_FILES = 1000;

  private Compaction() {}

  /** Makes one commit if any files are due, and tells whether it did. */
  static boolean run(TableHistory history, TableHistory.Head head) throws IOException {
    TableDefinition table = head.definition();
    List<String> order = TableProperties.sortColumns(table);
    List<DataFile> chosen = choose(history.files(head.version()), order.isEmpty());
    if (chosen.isEmpty()) {
      return false;
    }
    WriterRules.checkRewrites(table);
    Dataset<Row> rows = TableScan.of(history, table, chosen).read(ParquetScan::inOneTask);
    if (order.size() > table.partitionColumns().size()) {
      rows =
          rows.sortWithinPartitions(order.stream().map(Projection::named).toArray(Column[]::new));
    }
    Location root = history.root();
    List<DataFile> written = TaskRows.run(rows, task -> copy(task, root, table)).get(0);
    // The joined file takes the place of its parts among their neighbours.
    long place = chosen.get(0).modificationTime();
    FileChanges changes =
        new FileChanges(
            written.stream().map(file -> file.modifiedAt(place)).toList(), chosen, List.of());
    TableVersion latest =
        history
            .log()
            .latest()
            .filter(found -> found.number() == head.version() && found.definition().equals(table))
            .orElse(null);
    if (latest != null && history.log().commit(latest, new LogActions(changes, false, Map.of()))) {
      return true;
    }
    DataFile.delete(root, written);
    return false;
  }

  private static List<DataFile> copy(TaskRows rows, Location root, TableDefinition table)
      throws IOException {
    try (TableWriter writer = new TableWriter(root, table, table.columns(), FileRole.DATA)) {
      while (rows.next()) {
        writer.rewrite(rows.row(), null);
      }
      return writer.finish();
    }
  }

  /**
   * Returns the files to join: at most one run from each partition.
   *
   * @param files oldest first
   * @param keepsOrder whether a run must not reach across a large file
   */
  static List<DataFile> choose(List<DataFile> files, boolean keepsOrder) {
    Map<Map<String, @Nullable String>, List<DataFile>> partitions = new LinkedHashMap<>();
    for (DataFile file : files) {
      if (keepsOrder || file.size() < SMALL_BYTES) {
        partitions.computeIfAbsent(file.partitionValues(), unused -> new ArrayList<>()).add(file);
      }
    }
    List<DataFile> chosen = new ArrayList<>();
    for (List<DataFile> partition : partitions.values()) {
      List<DataFile> run = firstRun(partition);
      if (chosen.size() + run.size() > MOST_FILES
          || DataFile.bytes(chosen) + DataFile.bytes(run) > MOST_BYTES) {
        break;
      }
      chosen.addAll(run);
    }
    return chosen;
  }

  private static List<DataFile> firstRun(List<DataFile> files) {
    for (int start = 0; start + FEWEST_FILES <= files.size(); start++) {
      long sum = 0;
      long largest = 0;
      int end = start;
      for (int i = start; i < Math.min(files.size(), start + MOST_FILES); i++) {
        long size = files.get(i).size();
        sum += size;
        largest = Math.max(largest, size);
        if (size >= SMALL_BYTES || sum > MOST_BYTES) {
          break;
        }
        if (i + 1 - start >= FEWEST_FILES && largest * LEAST_GROWTH <= sum) {
          end = i + 1;
        }
      }
      if (end > start) {
        return files.subList(start, end);
      }
    }
    return List.of();
  }
}
