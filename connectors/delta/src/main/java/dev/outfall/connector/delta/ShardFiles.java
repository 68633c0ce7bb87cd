package dev.outfall.connector.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.parquet.ParquetRowWriter;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The files of one attempt at a shard. Unless it is finished, closing it deletes them. */
final class ShardFiles implements Closeable {
  private record OpenFile(
      String path, Map<String, @Nullable String> partition, ParquetRowWriter writer) {}

  private final Location root;
  private final FileRole role;
  private final Selection columns;
  private final StructType physical;
  private final FileStatistics statistics;
  private final List<Location> unfinished = new ArrayList<>();
  private final List<DataFile> written = new ArrayList<>();
  private @Nullable OpenFile open;

  /** Takes the columns that go inside the files, among the table's. */
  ShardFiles(Location root, TableDefinition table, Selection columns, FileRole role) {
    this.root = root;
    this.role = role;
    this.columns = columns;
    physical = ColumnMapping.physical(table, columns.columns());
    statistics = new FileStatistics(physical, table.properties());
  }

  /** Sends the next rows to a file of this partition. */
  void turnTo(Map<String, @Nullable String> partition) throws IOException {
    if (open == null || !open.partition().equals(partition)) {
      endFile();
      String path = role.newPath(partition);
      Location file = root.resolve(path);
      unfinished.add(file);
      open = new OpenFile(path, partition, new ParquetRowWriter(file, columns, physical));
    }
  }

  void write(Values row) throws IOException {
    try {
      requireNonNull(open).writer().write(row);
    } catch (UnencodableException e) {
      throw new IllegalStateException("Cannot write a row that passed its checks", e);
    }
  }

  List<DataFile> finish() throws IOException {
    endFile();
    unfinished.clear();
    return written;
  }

  private void endFile() throws IOException {
    if (open != null) {
      ParquetRowWriter.Written file = open.writer().finish();
      String uri =
          URLEncoder.encode(open.path(), UTF_8)
              .replace("+", "%20")
              .replace("%2F", "/")
              .replace("%3D", "=");
      written.add(DataFile.written(uri, open.partition(), file.bytes(), statistics.of(file)));
      open = null;
    }
  }

  @Override
  public void close() throws IOException {
    try {
      if (open != null) {
        open.writer().close();
      }
    } finally {
      for (Location file : unfinished) {
        file.delete();
      }
    }
  }
}
