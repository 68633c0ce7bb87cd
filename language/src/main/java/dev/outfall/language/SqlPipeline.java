package dev.outfall.language;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The SQL front end. */
public final class SqlPipeline {
  private static final long LARGEST_FILE = 4 << 20;

  private SqlPipeline() {}

  /**
   * Reads a {@code .sql} file, or those directly inside a folder. Problems in the text are in the
   * result, so that the planner can report them together with its own.
   *
   * @throws RefusedException if there is no such file, or it is not text
   */
  public static Pipeline read(Path fileOrFolder) throws IOException {
    ModelBuilder model = new ModelBuilder();
    for (Path file : files(fileOrFolder)) {
      model.add(file.normalize().toString(), text(file));
    }
    return model.build(folder(fileOrFolder));
  }

  /** Reads SQL that is already in memory. */
  public static Pipeline parse(Path folder, String fileName, String sql) {
    ModelBuilder model = new ModelBuilder();
    model.add(fileName, sql);
    return model.build(folder.toAbsolutePath().normalize());
  }

  private static Path folder(Path fileOrFolder) {
    Path absolute = fileOrFolder.toAbsolutePath().normalize();
    return Files.isDirectory(absolute) ? absolute : requireNonNull(absolute.getParent());
  }

  private static List<Path> files(Path fileOrFolder) throws IOException {
    if (!Files.exists(fileOrFolder)) {
      throw new RefusedException(
          "there is no pipeline at '" + fileOrFolder + "'",
          "give a .sql file or a folder of them; 'outfall init' writes a small one");
    }
    try (Stream<Path> candidates =
        Files.isDirectory(fileOrFolder) ? Files.list(fileOrFolder) : Stream.of(fileOrFolder)) {
      List<Path> files = candidates.filter(SqlPipeline::isSqlFile).sorted().toList();
      if (files.isEmpty()) {
        throw new RefusedException(
            "'" + fileOrFolder + "' is neither a .sql file nor a folder that holds one",
            "'outfall init' writes a small pipeline");
      }
      return files;
    }
  }

  private static boolean isSqlFile(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    return Files.isRegularFile(file) && name.endsWith(".sql") && !name.startsWith(".");
  }

  private static String text(Path file) throws IOException {
    if (Files.size(file) > LARGEST_FILE) {
      throw new RefusedException(
          file + " is larger than 4 MB", "split it into several .sql files in one folder");
    }
    try {
      return Files.readString(file);
    } catch (CharacterCodingException e) {
      throw new RefusedException(file + " is not UTF-8 text", "save it as UTF-8", e);
    }
  }
}
