package dev.outfall.connector.file.source;

import dev.outfall.api.source.Slice;
import dev.outfall.formats.decode.ChangeEventFormat;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.InputRereader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;

/** Files of Debezium's change events, each of which one task decodes. */
record ChangeEventFiles(FileTree tree, ChangeEventFormat format) implements FileDecoding {
  /** A {@code _sequence} is the file's number, followed by the record's in ten digits. */
  private static final long RECORDS_PER_FILE = 10_000_000_000L;

  @Override
  public StructType infer(List<ListedFile> files) {
    throw new IllegalStateException("Cannot infer the columns of change events");
  }

  @Override
  public Slice read(
      List<FileVersion> files, long earlier, Columns columns, Consumer<String> warnings) {
    List<FileSplit> splits = new ArrayList<>();
    for (FileVersion version : files) {
      long base = Math.multiplyExact(earlier + splits.size() + 1, RECORDS_PER_FILE);
      splits.add(new FileSplit(tree.locate(version.file()), version, format.reader(base), columns));
    }
    return new Slice.Splits(splits);
  }

  @Override
  public InputRereader rereader() {
    return format.rereader();
  }
}
