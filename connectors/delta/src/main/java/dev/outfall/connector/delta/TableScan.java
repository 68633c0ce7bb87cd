package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.formats.scan.ParquetScan;
import dev.outfall.formats.scan.ScannedFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads some of a table's files in the table's columns, in a session without Delta's extension.
 *
 * @param notes further columns, whose values each part brings
 */
record TableScan(TableHistory history, TableDefinition table, StructType notes, List<Part> parts) {
  /**
   * A file, or some of its rows.
   *
   * @param notes as text
   */
  record Part(DataFile file, ScannedFile.@Nullable Mask mask, List<@Nullable String> notes) {
    /** Takes the file's rows that are not deleted. */
    static Part of(Location root, DataFile file, @Nullable String... notes) {
      return new Part(file, DeletionVector.liveRows(root, file), Arrays.asList(notes));
    }
  }

  static TableScan of(TableHistory history, TableDefinition table, List<DataFile> files) {
    return new TableScan(
        history,
        table,
        new StructType(),
        files.stream().map(file -> Part.of(history.root(), file)).toList());
  }

  /**
   * Returns the table's columns and then the notes.
   *
   * @param how one of the ways in which a {@link ParquetScan} reads
   */
  Dataset<Row> read(Function<ParquetScan, Dataset<Row>> how) {
    StructField[] logical = table.columns().fields();
    StructField[] physical = ColumnMapping.forReading(table).fields();
    List<StructField> stored = new ArrayList<>();
    List<StructField> partition = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < logical.length; i++) {
      (table.isPartitionColumn(logical[i].name()) ? partition : stored).add(physical[i]);
      Column value = Projection.named(physical[i].name());
      // A cast renames the fields of structs by their places.
      boolean renamed = !physical[i].dataType().equals(logical[i].dataType());
      columns.add(
          (renamed ? value.cast(logical[i].dataType()) : value)
              .as(logical[i].name(), logical[i].metadata()));
    }
    Arrays.stream(notes.fieldNames()).map(Projection::named).forEach(columns::add);
    List<StructField> constants = new ArrayList<>(partition);
    constants.addAll(List.of(notes.fields()));
    Dataset<Row> rows =
        how.apply(
            new ParquetScan(
                history.spark(),
                DataTypes.createStructType(stored),
                DataTypes.createStructType(constants),
                parts.stream().map(part -> scanned(part, partition)).toList()));
    return partition.isEmpty() && !ColumnMapping.isOn(table)
        ? rows
        : rows.select(columns.toArray(Column[]::new));
  }

  private ScannedFile scanned(Part part, List<StructField> partition) {
    DataFile file = part.file();
    List<@Nullable String> constants = new ArrayList<>();
    partition.forEach(column -> constants.add(file.partitionValue(column.name())));
    constants.addAll(part.notes());
    return new ScannedFile(file.uri(history.root()), file.size(), constants, part.mask());
  }
}
