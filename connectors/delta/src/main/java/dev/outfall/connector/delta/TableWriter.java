package dev.outfall.connector.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.parquet.ParquetSchema;
import dev.outfall.formats.partition.PartitionRuns;
import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows as Parquet files in the table's folder, where no reader looks until the log names
 * them. Rows are gathered in a buffer and written partition by partition, so one file is open at a
 * time: sorted rows give one file for each partition, and others one for each partition and buffer.
 * Unless it is finished, closing it deletes the files.
 */
final class TableWriter implements Closeable {
  private static final int PARTITIONED_BUFFER_BYTES = 32 << 20;
  private static final int PLAIN_BUFFER_BYTES = 256 << 10;

  /** Parquet cannot store rows with no columns, as keys of partition columns would be. */
  private static final String FILLER = "_outfall_filler";

  private final Selection partition;
  private final int limit;
  private final RowBuffer buffer;
  private final RowCopier copier;
  private final PartitionValues speller;
  private final ShardFiles files;
  private final Map<Map<String, @Nullable String>, IntStream.Builder> held = new LinkedHashMap<>();
  private IntStream.Builder run = IntStream.builder();
  private Predicate<Values> inRun = row -> false;

  /** Takes rows that start with the given columns. */
  TableWriter(Location root, TableDefinition table, StructType given, FileRole role) {
    StructType shape = shape(table, role);
    partition =
        new Selection(
            shape,
            table.partitionColumns().stream().map(name -> Fields.indexOf(shape, name)).toList());
    limit = table.partitionColumns().isEmpty() ? PLAIN_BUFFER_BYTES : PARTITIONED_BUFFER_BYTES;
    buffer = new RowBuffer(shape);
    copier = new RowCopier(given, shape, buffer);
    speller = new PartitionValues(table, partition);
    files = new ShardFiles(root, table, partition.rest(), role);
  }

  private static StructType shape(TableDefinition table, FileRole role) {
    StructType shape = Fields.retain(table.schema(), field -> canWrite(field.dataType()));
    return role == FileRole.DATA
        ? shape
        : shape.add(role.isChangeFeed() ? ChangeType.COLUMN : FILLER, DataTypes.StringType);
  }

  /** A field of a type that no row can carry, such as VARIANT, is null by being left out. */
  static boolean canWrite(DataType type) {
    return Fields.types(type).allMatch(part -> Kind.find(part).isPresent())
        && !ParquetSchema.hasEmptyStruct(type);
  }

  /** Adds a row. After an {@link UnencodableException} it goes on without that row. */
  void write(Values row) throws IOException, UnencodableException {
    makeRoom();
    hold(copier.copy(row));
  }

  /**
   * Adds a row that the table held before, so that it cannot be set aside.
   *
   * @param change null unless this writes the change feed
   */
  void rewrite(Values row, @Nullable ChangeType change) throws IOException {
    makeRoom();
    try {
      int copy = copier.copy(row);
      if (change != null) {
        byte[] text = change.toString().getBytes(UTF_8);
        buffer.setBytes(copy + partition.row().size() - 1, text, 0, text.length);
      }
      hold(copy);
    } catch (UnencodableException e) {
      throw new RefusedException(
          "cannot write one of the table's rows again: " + e.reason(),
          "mend or delete that row with another Delta client");
    }
  }

  private void hold(int copy) throws UnencodableException {
    Values row = buffer.row(copy);
    if (!inRun.test(row)) {
      run = held.computeIfAbsent(speller.of(row), values -> IntStream.builder());
      inRun = PartitionRuns.samePartitionAs(row, partition);
    }
    run.add(copy);
  }

  private void makeRoom() throws IOException {
    if (buffer.size() >= limit) {
      drain();
    }
  }

  private void drain() throws IOException {
    for (var rows : held.entrySet()) {
      files.turnTo(rows.getKey());
      for (int row : rows.getValue().build().toArray()) {
        files.write(buffer.row(row));
      }
    }
    held.clear();
    buffer.clear();
    inRun = row -> false;
  }

  List<DataFile> finish() throws IOException {
    drain();
    return files.finish();
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
