package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.formats.scan.ParquetScan;
import dev.outfall.formats.scan.ScannedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a commit added or removed.
 *
 * @param type null for a file of the change feed, whose rows say it themselves
 */
record ChangedFile(DataFile file, ScannedFile.@Nullable Mask mask, @Nullable ChangeType type) {
  private static final String NOTE = "_outfall_change";

  /** Returns a file's live rows. */
  static ChangedFile whole(Location root, DataFile file, ChangeType type) {
    return new ChangedFile(file, DeletionVector.liveRows(root, file), type);
  }

  /** Returns what a commit changed. Without a change feed's files, removed rows come first. */
  static List<ChangedFile> of(TableHistory history, LogEntry entry) throws IOException {
    FileChanges commit = entry.rows();
    if (!commit.feed().isEmpty()) {
      return commit.feed().stream().map(file -> new ChangedFile(file, null, null)).toList();
    }
    Location root = history.root();
    Map<String, DataFile> added = new LinkedHashMap<>();
    commit.added().forEach(file -> added.put(file.decodedPath(), file));
    List<ChangedFile> deleted = new ArrayList<>();
    List<ChangedFile> inserted = new ArrayList<>();
    for (DataFile old : describedInFull(history, entry)) {
      DataFile again = added.remove(old.decodedPath());
      if (again == null) {
        deleted.add(whole(root, old, ChangeType.DELETE));
        continue;
      }
      DeletionVector before = old.deletionVector();
      DeletionVector after = again.deletionVector();
      if (after != null) {
        deleted.add(new ChangedFile(again, after.beyond(root, before), ChangeType.DELETE));
      }
      if (before != null) {
        inserted.add(new ChangedFile(again, before.beyond(root, after), ChangeType.INSERT));
      }
    }
    added.values().forEach(file -> inserted.add(whole(root, file, ChangeType.INSERT)));
    return Stream.concat(deleted.stream(), inserted.stream()).toList();
  }

  /** A {@code remove} action may leave out a file's size and partition values. */
  private static List<DataFile> describedInFull(TableHistory history, LogEntry entry)
      throws IOException {
    List<DataFile> removed = entry.rows().removed();
    if (removed.stream().allMatch(file -> file.size() > 0)) {
      return removed;
    }
    Set<String> paths = removed.stream().map(DataFile::decodedPath).collect(Collectors.toSet());
    return history.files(entry.version() - 1).stream()
        .filter(file -> paths.contains(file.decodedPath()))
        .toList();
  }

  /** Tells whether it can hold removed rows, or else whether it can hold added ones. */
  boolean mayHold(boolean removed) {
    return type != null
        ? type.removes() == removed
        : !(removed ? FileRole.ADDED_ROWS : FileRole.REMOVED_ROWS).isRoleOf(file);
  }

  /** Returns a part of a scan, with its change type and then the given notes. */
  TableScan.Part part(String... more) {
    List<@Nullable String> notes = new ArrayList<>();
    notes.add(type == null ? null : type.toString());
    notes.addAll(List.of(more));
    return new TableScan.Part(file, mask, notes);
  }

  /** Reads {@linkplain #part parts} in the table's columns, the change type and further notes. */
  static Dataset<Row> read(
      TableHistory history,
      TableDefinition table,
      StructType more,
      List<TableScan.Part> parts,
      Function<ParquetScan, Dataset<Row>> how) {
    return new TableScan(
            history,
            table.withSchema(table.schema().add(ChangeType.COLUMN, DataTypes.StringType)),
            new StructType().add(NOTE, DataTypes.StringType).merge(more, true),
            parts)
        .read(how)
        .withColumn(
            ChangeType.COLUMN,
            functions.coalesce(functions.col(NOTE), functions.col(ChangeType.COLUMN)))
        .drop(NOTE);
  }
}
