package dev.outfall.connector.delta;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Slice;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.scan.ParquetScan;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Makes a feed's files into rows of its columns.
 *
 * @param changeFeed whether the feed gives every change; otherwise it gives only appended rows
 */
record FeedRows(
    TableHistory history, FeedContext context, Columns.Basis basis, boolean changeFeed) {
  private static final String PLACE = "_outfall_place";
  private static final StructType NOTES =
      new StructType()
          .add(ChangeType.VERSION_COLUMN, DataTypes.LongType)
          .add(ChangeType.TIME_COLUMN, DataTypes.TimestampType)
          .add(PLACE, DataTypes.StringType);

  /** Some files of one commit, or of the snapshot at it. */
  record Stretch(long version, Instant time, TableDefinition table, List<ChangedFile> files) {}

  /** Returns the columns that a table offers. */
  static StructType columnsOf(TableDefinition table, boolean changeFeed) {
    return changeFeed ? table.columns().merge(ChangeType.FEED_COLUMNS, false) : table.columns();
  }

  static void requireChangeFeed(Location root, TableDefinition table, long version) {
    if (!table.hasChangeFeed()) {
      throw new RefusedException(
          "the table " + root.label() + " has no change feed in version " + version,
          "set its property "
              + TableProperties.CHANGE_FEED
              + " to true, and start at that version or later");
    }
  }

  /** Returns the files in which a commit has rows for this feed, or nothing if it must stop it. */
  Optional<List<ChangedFile>> filesOf(LogEntry entry) throws IOException {
    if (changeFeed) {
      return Optional.of(ChangedFile.of(history, entry));
    }
    return entry.rows().removed().isEmpty()
        ? Optional.of(inserts(entry.rows().added()))
        : Optional.empty();
  }

  List<ChangedFile> inserts(List<DataFile> files) {
    return files.stream()
        .map(file -> ChangedFile.whole(history.root(), file, ChangeType.INSERT))
        .toList();
  }

  Slice read(List<Stretch> stretches) throws IOException {
    List<List<Stretch>> runs = new ArrayList<>();
    TableDefinition table = null;
    for (Stretch stretch : stretches) {
      if (stretch.files().isEmpty()) {
        continue;
      }
      checkReadable(stretch);
      if (!stretch.table().equals(table)) {
        table = stretch.table();
        checkColumns(columnsOf(table, changeFeed));
        runs.add(new ArrayList<>());
      }
      runs.get(runs.size() - 1).add(stretch);
    }
    return runs.stream()
        .map(this::frame)
        .reduce(Dataset::union)
        .<Slice>map(Slice.Frame::new)
        .orElse(new Slice.Splits(List.of()));
  }

  private void checkReadable(Stretch stretch) throws IOException {
    if (changeFeed) {
      requireChangeFeed(history.root(), stretch.table(), stretch.version());
    }
    for (ChangedFile changed : stretch.files()) {
      DataFile file = changed.file();
      if (file.liesInTable() && !history.root().resolve(file.decodedPath()).exists()) {
        throw history.lost(
            "has lost a file of version "
                + stretch.version()
                + ", probably to VACUUM: "
                + file.decodedPath());
      }
    }
  }

  private void checkColumns(StructType offered) {
    Columns columns = new Columns(context.columns(), basis);
    columns.requireAll(offered, label());
    List<StructField> missing =
        Arrays.stream(context.columns().fields())
            .filter(column -> Fields.indexOf(offered, column.name()) < 0)
            .toList();
    if (basis == Columns.Basis.DECLARED && missing.size() == context.columns().size()) {
      throw new RefusedException(
          "the table " + label() + " has none of the source's columns",
          "its columns are: " + String.join(", ", offered.fieldNames()));
    }
    columns.allowMissing(missing, "the table " + label(), context::warn);
  }

  private Dataset<Row> frame(List<Stretch> run) {
    StructType wanted = context.columns();
    TableDefinition table = run.get(0).table().withOnly(List.of(wanted.fieldNames()));
    List<TableScan.Part> parts = new ArrayList<>();
    for (Stretch stretch : run) {
      for (ChangedFile changed : stretch.files()) {
        String place = label() + "/" + changed.file().decodedPath();
        parts.add(
            changeFeed
                ? changed.part(Long.toString(stretch.version()), stretch.time().toString(), place)
                : new TableScan.Part(changed.file(), changed.mask(), List.of(place)));
      }
    }
    Dataset<Row> rows =
        changeFeed
            ? ChangedFile.read(history, table, NOTES, parts, ParquetScan::inOrder)
            : new TableScan(history, table, new StructType().add(NOTES.apply(PLACE)), parts)
                .read(ParquetScan::inOrder);
    List<Column> columns;
    try {
      columns = new ArrayList<>(List.of(Projection.columns(rows.schema(), wanted)));
    } catch (RefusedException e) {
      throw new RefusedException(
          requireNonNull(e.getMessage()),
          "declare it with the table's type, and CAST it in a query",
          e);
    }
    if (Arrays.stream(wanted.fields()).anyMatch(column -> !column.nullable())) {
      // The number tells apart the bad rows of one file.
      columns.add(
          functions.concat_ws(
              ":", functions.col(PLACE), functions.monotonically_increasing_id().plus(1)));
    }
    return rows.select(columns.toArray(Column[]::new));
  }

  private String label() {
    return history.root().label();
  }
}
