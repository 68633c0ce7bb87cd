package dev.outfall.connector.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delta.storage.HadoopFileSystemLogStore;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Writes a Delta log on a local disk. Delta's default looks for a rival's entry and then renames
 * over it, and syncs nothing. This one syncs, and claims a name with a hard link, which of any
 * number of processes only one can make.
 */
public final class LocalLogStore extends HadoopFileSystemLogStore {
  /** Writes a whole file. */
  interface Content {
    void writeTo(java.nio.file.Path draft) throws IOException;
  }

  /** Delta calls this by reflection. */
  public LocalLogStore(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    publish(
        path,
        overwrite,
        draft -> {
          try (Writer out = Files.newBufferedWriter(draft, UTF_8)) {
            while (lines.hasNext()) {
              out.append(lines.next()).append('\n');
            }
          }
        });
  }

  /**
   * Shows a file to readers once it is whole and durable.
   *
   * @throws FileAlreadyExistsException if the name is taken and may not be overwritten
   */
  static void publish(Path path, boolean overwrite, Content content) throws IOException {
    var folder = local(path.getParent()).toPath();
    var target = folder.resolve(path.getName());
    var draft = folder.resolve("." + UUID.randomUUID() + ".tmp");
    try {
      content.writeTo(draft);
      sync(draft);
      if (overwrite) {
        // Hadoop's checksum of the old content would make its readers reject the new.
        Files.deleteIfExists(folder.resolve("." + path.getName() + ".crc"));
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } else {
        Files.createLink(target, draft);
      }
      sync(folder);
      if (path.getName().matches("0+\\.json")) {
        syncParents(folder);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** A first commit lies in folders that Delta may have just made. */
  private static void syncParents(java.nio.file.Path log) throws IOException {
    for (var folder = log.getParent();
        folder != null && Files.isWritable(folder);
        folder = folder.getParent()) {
      sync(folder);
    }
  }

  private static void sync(java.nio.file.Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /** Looks only at the wanted files, so that a long history costs little more than its names. */
  @Override
  public Iterator<FileStatus> listFrom(Path path, Configuration hadoop) throws IOException {
    Path folder = path.getParent();
    String first = path.getName();
    List<String> names;
    try (Stream<java.nio.file.Path> entries = Files.list(local(folder).toPath())) {
      names =
          entries
              .map(entry -> entry.getFileName().toString())
              .filter(name -> name.compareTo(first) >= 0)
              .sorted()
              .toList();
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException(folder.toString());
    }
    FileSystem files = path.getFileSystem(hadoop);
    List<FileStatus> found = new ArrayList<>();
    for (String name : names) {
      try {
        found.add(files.getFileStatus(new Path(folder, name)));
      } catch (FileNotFoundException e) {
        // It was a rival's draft, or has just expired.
      }
    }
    return found.iterator();
  }

  /** Makes Delta's Spark side write a checkpoint under another name first. */
  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration hadoop) {
    return true;
  }

  private static File local(Path path) {
    return new File(path.toUri().getPath());
  }
}
