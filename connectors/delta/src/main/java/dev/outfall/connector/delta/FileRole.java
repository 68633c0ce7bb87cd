package dev.outfall.connector.delta;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a written file is for, which its name shows. */
enum FileRole {
  DATA("part-"),
  /** Names the rows that a batch deletes. It is never committed. */
  KEYS("keys-"),
  /** The change feed's deletes and pre-images. */
  REMOVED_ROWS("cdc-removed-"),
  /** The change feed's inserts and post-images. */
  ADDED_ROWS("cdc-added-");

  private final String prefix;

  FileRole(String prefix) {
    this.prefix = prefix;
  }

  boolean isChangeFeed() {
    return this == REMOVED_ROWS || this == ADDED_ROWS;
  }

  /** Returns an unused path from the table's folder. */
  String newPath(Map<String, @Nullable String> partition) {
    return (isChangeFeed() ? "_change_data/" : "")
        + (this == KEYS ? "" : PartitionValues.folders(partition))
        + prefix
        + UUID.randomUUID()
        + ".snappy.parquet";
  }

  boolean isRoleOf(DataFile file) {
    return file.path().startsWith(prefix, file.path().lastIndexOf('/') + 1);
  }

  List<DataFile> among(List<DataFile> files) {
    return files.stream().filter(this::isRoleOf).toList();
  }
}
