package dev.outfall.benchmarks.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes each data set's files on first use, and keeps them. */
public record DataFolder(Path root) {
  private interface Format {
    void write(Iterator<Order> orders, Path file) throws IOException;
  }

  /** Returns a folder of Parquet files. */
  public Path parquet(DataSet data) throws IOException {
    return made(data, "parquet", ParquetFile::write);
  }

  /** Returns files in the binary format of PostgreSQL's COPY. */
  public List<Path> copyFiles(DataSet data) throws IOException {
    return list(made(data, "copy", CopyFile::write));
  }

  /** Returns one file of JSON Lines. */
  public Path jsonLines(long rows) throws IOException {
    return list(made(
            DataSet.of(rows, 1),
            "jsonl",
            (orders, file) -> {
              List<String> lines = new ArrayList<>();
              orders.forEachRemaining(order -> lines.add(OrderJson.write(order)));
              Files.write(file, lines);
            }))
        .get(0);
  }

  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  private Path made(DataSet data, String extension, Format format) throws IOException {
    Path folder =
        root.resolve(
            "%s-%d-rows-from-%d-in-%d-revision-%d"
                .formatted(extension, data.rows(), data.first(), data.files(), data.revision()));
    if (!Files.exists(folder)) {
      // The rename keeps an interrupted attempt from passing for a whole one.
      Path partial = Files.createTempDirectory(Files.createDirectories(root), "partial-");
      IntStream.range(0, data.files())
          .parallel()
          .forEach(
              index -> {
                try {
                  format.write(
                      data.file(index).iterator(),
                      partial.resolve("%d-%03d.%s".formatted(data.first(), index, extension)));
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      Files.move(partial, folder);
    }
    return folder;
  }
}
