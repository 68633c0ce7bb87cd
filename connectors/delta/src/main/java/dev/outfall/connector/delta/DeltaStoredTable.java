package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.table.StoredTable;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.scan.ParquetScan;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * One of a pipeline's own tables. Its columns are only ever added or widened, so the latest
 * definition reads the files of every version.
 */
final class DeltaStoredTable implements StoredTable {
  private static final String REMEDY = "run with --full-refresh for whatever reads this table";

  private final TableHistory history;
  private final Maintenance maintenance;

  DeltaStoredTable(Location root, SparkSession spark) {
    history = new TableHistory(root, () -> spark, REMEDY);
    maintenance = new Maintenance(history, Duration.ZERO);
  }

  @Override
  public Optional<Version> latest() throws IOException {
    return history.latest().map(head -> new Version(head.definition().id(), head.version()));
  }

  @Override
  public Dataset<Row> rows(long version, StructType columns) throws IOException {
    return rows(history.reaching(version).definition(), history.files(version), columns);
  }

  private Dataset<Row> rows(TableDefinition table, List<DataFile> files, StructType columns) {
    return Projection.select(
        TableScan.of(history, table, files).read(ParquetScan::inAnyOrder), columns);
  }

  @Override
  public Changes changes(long after, long to, StructType columns) throws IOException {
    List<ChangedFile> files = new ArrayList<>();
    for (long version = after + 1; version <= to; version++) {
      files.addAll(ChangedFile.of(history, history.entry(version)));
    }
    if (files.isEmpty()) {
      return Changes.NONE;
    }
    TableDefinition table = history.reaching(to).definition();
    return new Changes(side(table, files, false, columns), side(table, files, true, columns));
  }

  /** Returns the removed rows, or else the added ones. */
  private Optional<Dataset<Row>> side(
      TableDefinition table, List<ChangedFile> all, boolean removed, StructType columns) {
    List<ChangedFile> files = all.stream().filter(file -> file.mayHold(removed)).toList();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    Dataset<Row> rows;
    if (files.stream().noneMatch(file -> file.mayHold(!removed))) {
      List<TableScan.Part> parts =
          files.stream()
              .map(file -> new TableScan.Part(file.file(), file.mask(), List.of()))
              .toList();
      rows = new TableScan(history, table, new StructType(), parts).read(ParquetScan::inAnyOrder);
    } else {
      // Another client keeps both kinds of rows in one file of the change feed.
      Object[] types =
          Arrays.stream(ChangeType.values())
              .filter(type -> type.removes() == removed)
              .map(ChangeType::toString)
              .toArray();
      List<TableScan.Part> parts = files.stream().map(ChangedFile::part).toList();
      rows =
          ChangedFile.read(history, table, new StructType(), parts, ParquetScan::inAnyOrder)
              .where(functions.col(ChangeType.COLUMN).isin(types));
    }
    return Optional.of(Projection.select(rows, columns));
  }

  @Override
  public Feed appends(FeedContext context, OptionalLong after) throws IOException {
    return new LogFeed(
        new FeedRows(history, context, Columns.Basis.READ_BACK, /* changeFeed= */ false),
        after.isPresent() ? new Start.After(after.getAsLong()) : new Start.Snapshot(),
        LogFeed.Limits.USUAL,
        REMEDY);
  }

  @Override
  public long neededBy(String position) {
    return Position.parse(position).version();
  }

  @Override
  public void maintain(long needed, Duration retention) throws IOException {
    maintenance.run(needed, retention);
  }
}
