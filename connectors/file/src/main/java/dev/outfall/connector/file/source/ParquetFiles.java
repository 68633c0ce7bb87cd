package dev.outfall.connector.file.source;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Context;
import dev.outfall.api.connector.Location;
import dev.outfall.api.source.KeptRow;
import dev.outfall.api.source.Slice;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.InputRereader;
import dev.outfall.formats.decode.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Parquet files, which Spark reads. */
final class ParquetFiles implements FileDecoding {
  /** Up to this many bytes of small, neighbouring files share a task. */
  private static final long RUN_BYTES = 32 << 20;

  private static final String SPARK_SCHEMA_KEY = "org.apache.spark.sql.parquet.row.metadata";

  private static final Pattern GLOB_CHARACTER = Pattern.compile("[\\\\*?\\[\\]{}]");

  /** Neighbouring files with the same columns and folder keys, which one scan can read. */
  private record Run(StructType schema, Set<String> folderKeys, List<ListedFile> files) {}

  private final FileTree tree;
  private final Context context;

  /** Spark runs a job to find a file's columns, so it is asked once for each kind of footer. */
  private final Map<String, StructType> schemas = new ConcurrentHashMap<>();

  ParquetFiles(FileTree tree, Context context) {
    this.tree = tree;
    this.context = context;
  }

  @Override
  public StructType infer(List<ListedFile> files) throws IOException {
    StructType columns = new StructType();
    for (ListedFile file : files) {
      columns = ParquetColumns.merge(columns, schemaOf(tree.locate(file)));
    }
    return ParquetColumns.inferred(columns);
  }

  @Override
  public Slice read(
      List<FileVersion> files, long earlier, Columns columns, Consumer<String> warnings)
      throws IOException {
    List<Run> runs = runs(files);
    StructType found =
        runs.stream().map(Run::schema).reduce(new StructType(), ParquetColumns::merge);
    for (Run run : runs) {
      if (columns.basis() == Columns.Basis.INFERRED
          && !columns.grownBy(run.schema()).equals(columns.schema())) {
        columns.requireAll(ParquetColumns.inferred(found), label(run.files().get(0)));
      }
    }
    return new Slice.Frame(union(runs.stream().map(run -> frame(run, columns, warnings)).toList()));
  }

  @Override
  public InputRereader rereader() {
    return (kept, input, columns, warnings, row) -> KeptRow.reread(kept, columns.schema(), row);
  }

  private List<Run> runs(List<FileVersion> files) throws IOException {
    List<Run> runs = new ArrayList<>();
    Run run = null;
    long bytes = 0;
    for (FileVersion version : files) {
      Location location = tree.locate(version.file());
      version.require(location);
      StructType schema = schemaOf(location);
      Set<String> keys = version.file().folderValues().keySet();
      bytes += version.file().size();
      if (run == null
          || bytes > RUN_BYTES
          || !run.schema().equals(schema)
          || !run.folderKeys().equals(keys)) {
        run = new Run(schema, keys, new ArrayList<>());
        runs.add(run);
        bytes = version.file().size();
      }
      run.files().add(version.file());
    }
    return runs;
  }

  private Dataset<Row> frame(Run run, Columns columns, Consumer<String> warnings) {
    List<Location> files = run.files().stream().map(tree::locate).toList();
    String label = files.get(0).label();
    Dataset<Row> rows = reader().schema(run.schema()).parquet(paths(files));
    if (rows.inputFiles().length != files.size()) {
      throw new RefusedException(
          "Spark passes over " + label + " or a file after it, for its name",
          "rename files that start with '.' or '_', or end in '._COPYING_'");
    }
    Column place = functions.lit(0);
    Column metadata = rows.metadataColumn("_metadata");
    if (files.size() > 1) {
      place = placeAmong(files, metadata.getField("file_path"));
      // Spark scans a run's largest file first.
      rows = rows.coalesce(1).sortWithinPartitions(place, metadata.getField("row_index"));
      label += " (or one of the " + (files.size() - 1) + " after it)";
    }
    FolderColumns folders = new FolderColumns(tree, run.files(), place, context.zone());
    List<Column> selected =
        new ArrayList<>(
            List.of(new ParquetColumns(label).select(run.schema(), folders, columns, warnings)));
    if (Arrays.stream(columns.schema().fields()).anyMatch(column -> !column.nullable())) {
      Column file =
          functions.get(
              functions.lit(files.stream().map(Location::label).toArray(String[]::new)), place);
      selected.add(
          functions.concat(
              file, functions.lit(":"), metadata.getField("row_index").plus(1).cast("STRING")));
    }
    return rows.select(selected.toArray(Column[]::new));
  }

  /** Looks up a row's file by hashing, since Spark would search a literal map from end to end. */
  private static Column placeAmong(List<Location> files, Column path) {
    Map<String, Integer> places = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      // This is how Spark spells _metadata.file_path.
      places.put(new Path(hadoopPath(files.get(i)).toString()).toUri().toString(), i);
    }
    UDF1<String, Integer> place = file -> Objects.requireNonNull(places.get(file), file);
    return functions.udf(place, DataTypes.IntegerType).apply(path);
  }

  private String label(ListedFile file) {
    return tree.locate(file).label();
  }

  /** Halves the list, since each union is analysed with all that is below it. */
  private static Dataset<Row> union(List<Dataset<Row>> frames) {
    int half = frames.size() / 2;
    return half == 0
        ? frames.get(0)
        : union(frames.subList(0, half)).union(union(frames.subList(half, frames.size())));
  }

  private StructType schemaOf(Location file) throws IOException {
    String path = hadoopPath(file).toUri().getPath();
    if (path.contains(":") && GLOB_CHARACTER.matcher(path).find()) {
      throw new RefusedException(
          "Spark cannot open " + path + ", which has both a colon and one of *?[]{}\\",
          "rename the file or its folder");
    }
    Configuration settings = context.spark().sparkContext().hadoopConfiguration();
    HadoopInputFile input = HadoopInputFile.fromPath(hadoopPath(file), settings);
    FileMetaData footer;
    List<BlockMetaData> groups;
    try (ParquetFileReader reader =
        ParquetFileReader.open(input, HadoopReadOptions.builder(settings).build())) {
      footer = reader.getFileMetaData();
      groups = reader.getRowGroups();
    } catch (RuntimeException e) {
      throw new RefusedException(
          file.label() + " is cut off or no Parquet file",
          "replace it with a whole copy, or leave it out with a path such as 'folder/*.parquet'",
          e);
    }
    // The footer does not give a single row's size.
    if (groups.stream()
        .anyMatch(
            group ->
                group.getTotalByteSize() / Math.max(1, group.getRowCount())
                    > Limits.RECORD_BYTES)) {
      throw Limits.recordTooLong(file.label(), "write the file without such rows");
    }
    String kind =
        footer.getSchema() + footer.getKeyValueMetaData().getOrDefault(SPARK_SCHEMA_KEY, "");
    try {
      return schemas.computeIfAbsent(kind, key -> reader().parquet(paths(List.of(file))).schema());
    } catch (Exception e) {
      throw unreadable(file, e);
    }
  }

  private static RuntimeException unreadable(Location file, Exception e) throws IOException {
    AnalysisException cause = ExceptionUtils.throwableOfType(e, AnalysisException.class);
    if (cause == null) {
      throw new IOException("Cannot read the columns of " + file.label(), e);
    }
    return new RefusedException(
        "Spark cannot read " + file.label() + ": " + cause.getSimpleMessage(),
        "write it with distinct column names and Spark's types, such as timestamps in microseconds,"
            + " under a name that starts with neither '.' nor '_'",
        e);
  }

  /**
   * Returns a reader that takes no columns from folders' names, which it would type its own way.
   */
  private DataFrameReader reader() {
    return context.spark().read().option("recursiveFileLookup", true);
  }

  /** Spark takes each path for a glob. */
  private static String[] paths(List<Location> files) {
    return files.stream()
        .map(file -> GLOB_CHARACTER.matcher(hadoopPath(file).toString()).replaceAll("\\\\$0"))
        .toArray(String[]::new);
  }

  private static Path hadoopPath(Location file) {
    return new Path(file.uri());
  }
}
