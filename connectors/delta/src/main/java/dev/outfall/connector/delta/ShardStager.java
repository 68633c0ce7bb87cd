package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.Stager;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.parquet.ParquetSchema;
import dev.outfall.formats.partition.PartitionRuns;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a shard as Parquet files in the table's folder, where no reader looks until the log names
 * them. Rows are gathered in a buffer and written partition by partition, so one file is open at a
 * time: sorted rows give one file for each partition, and others one for each partition and buffer.
 */
record ShardStager(Location root, TableDefinition table, StructType columns) implements Stager {
  private static final int PARTITIONED_BUFFER_BYTES = 32 << 20;
  private static final int PLAIN_BUFFER_BYTES = 256 << 10;

  @Override
  public String stage(int shard, Rows rows) throws IOException {
    StructType shape = Fields.retain(table.schema(), field -> canWrite(field.dataType()));
    Selection partition =
        new Selection(
            shape,
            table.partitionColumns().stream().map(name -> Fields.indexOf(shape, name)).toList());
    Selection givenPartition =
        new Selection(
            columns,
            table.partitionColumns().stream()
                .map(name -> Fields.indexOf(columns, name))
                .filter(index -> index >= 0)
                .toList());
    int limit = table.partitionColumns().isEmpty() ? PLAIN_BUFFER_BYTES : PARTITIONED_BUFFER_BYTES;

    RowBuffer buffer = new RowBuffer(shape);
    RowCopier copier = new RowCopier(columns, shape, buffer);
    PartitionValues speller = new PartitionValues(table, partition);
    Map<Map<String, @Nullable String>, IntStream.Builder> held = new LinkedHashMap<>();
    PartitionRuns runs = new PartitionRuns(rows, givenPartition);
    try (ShardFiles files = new ShardFiles(root, table, partition.rest())) {
      while (runs.nextRun()) {
        IntStream.Builder run = null;
        while (runs.next()) {
          try {
            int row = copier.copy(runs.row());
            if (run == null) {
              run =
                  held.computeIfAbsent(speller.of(buffer.row(row)), values -> IntStream.builder());
            }
            run.add(row);
          } catch (UnencodableException e) {
            runs.reject(e.reason());
          }
          if (buffer.size() >= limit) {
            drain(held, buffer, files);
            run = null;
          }
        }
      }
      drain(held, buffer, files);
      return DataFile.describe(files.finish());
    }
  }

  /** A field of a type that no row can carry, such as VARIANT, is null by being left out. */
  private static boolean canWrite(DataType type) {
    return Fields.types(type).allMatch(part -> Kind.find(part).isPresent())
        && !ParquetSchema.hasEmptyStruct(type);
  }

  private static void drain(
      Map<Map<String, @Nullable String>, IntStream.Builder> held,
      RowBuffer buffer,
      ShardFiles files)
      throws IOException {
    for (var partition : held.entrySet()) {
      files.turnTo(partition.getKey());
      for (int row : partition.getValue().build().toArray()) {
        files.write(buffer.row(row));
      }
    }
    held.clear();
    buffer.clear();
  }
}
