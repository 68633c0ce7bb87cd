package dev.outfall.connector.file.source;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Rereading;
import dev.outfall.api.source.Slice;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.InputRereader;
import dev.outfall.formats.decode.Sample;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** One declared file source. */
record FileSource(FileTree tree, FileDecoding decoding, Columns.Basis basis, FileFeed.Policy policy)
    implements Rereading {
  private static final int FILES_SAMPLED = 100;

  @Override
  public String identity() {
    return "files at " + tree.label();
  }

  @Override
  public boolean covers(Location location) {
    return tree.covers(location);
  }

  @Override
  public StructType inferColumns() throws IOException {
    List<ListedFile> files = tree.list().stream().filter(file -> file.size() > 0).toList();
    StructType columns = decoding.infer(files.stream().limit(FILES_SAMPLED).toList());
    if (columns.isEmpty()) {
      throw new RefusedException(
          "cannot infer columns: "
              + (tree.exists()
                  ? "there are no records at " + tree.label()
                  : tree.label() + " does not exist"),
          "check the path, put a file there, or declare the columns: CREATE SOURCE name (id BIGINT,"
              + " ...)");
    }
    return new Columns(columns, basis).grownBy(folderColumns(files));
  }

  @Override
  public Feed open(FeedContext context) throws IOException {
    return new FileFeed(this, context);
  }

  @Override
  public Rereaders rereaders(StructType schema) {
    InputRereader format = decoding.rereader();
    Columns columns = new Columns(schema, basis);
    return warnings -> format.forTask(columns, warnings);
  }

  Slice read(List<FileVersion> files, long earlier, FeedContext context) throws IOException {
    Columns columns = new Columns(context.columns(), basis);
    if (basis == Columns.Basis.INFERRED) {
      columns.requireAll(
          folderColumns(files.stream().map(FileVersion::file).toList()), tree.label());
    }
    return decoding.read(files, earlier, columns, context::warn);
  }

  private static StructType folderColumns(List<ListedFile> files) {
    Sample sample = new Sample();
    files.forEach(file -> sample.addSupplied(file.folderValues()));
    return sample.columns();
  }
}
