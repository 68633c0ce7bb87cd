package dev.outfall.connector.file.source;

import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Slice;
import dev.outfall.formats.avro.AvroFileRows;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.decode.InputReader;
import dev.outfall.formats.decode.InputRereader;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;

/** Avro container files, each of which one task decodes. */
record AvroFiles(FileTree tree, ZoneId zone) implements FileDecoding {
  @Override
  public StructType infer(List<ListedFile> files) throws IOException {
    StructType columns = new StructType();
    for (ListedFile file : files) {
      Location location = tree.locate(file);
      columns =
          ParquetColumns.merge(
              columns, AvroFileRows.columnsOf(new Input(location.label(), location.open())));
    }
    return columns;
  }

  @Override
  public Slice read(
      List<FileVersion> files, long earlier, Columns columns, Consumer<String> warnings) {
    return FileSplit.slice(tree, files, reader(zone), columns);
  }

  @Override
  public InputRereader rereader() {
    return AvroFileRows.rereader(zone);
  }

  private static InputReader reader(ZoneId zone) {
    return (input, columns, warnings) -> new AvroFileRows(input, columns, zone, warnings);
  }
}
