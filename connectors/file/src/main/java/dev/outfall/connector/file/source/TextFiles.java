package dev.outfall.connector.file.source;

import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Slice;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Format;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.decode.InputRereader;
import dev.outfall.formats.decode.Sample;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;

/** CSV, JSON or text files, each of which one task decodes. */
record TextFiles(FileTree tree, Format format) implements FileDecoding {
  private static final long RECORDS_SAMPLED = 100_000;

  @Override
  public StructType infer(List<ListedFile> files) throws IOException {
    Sample sample = new Sample();
    for (ListedFile file : files) {
      Location location = tree.locate(file);
      format.sample(
          new Input(location.label(), location.open()), RECORDS_SAMPLED / files.size(), sample);
    }
    return sample.columns();
  }

  @Override
  public Slice read(
      List<FileVersion> files, long earlier, Columns columns, Consumer<String> warnings) {
    return FileSplit.slice(tree, files, format::open, columns);
  }

  @Override
  public InputRereader rereader() {
    return format;
  }
}
