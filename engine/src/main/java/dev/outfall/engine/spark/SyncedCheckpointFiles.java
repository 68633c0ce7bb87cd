package dev.outfall.engine.spark;

import dev.outfall.engine.storage.SyncedFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager;

/**
 * Publishes Spark's checkpoint files durably, and truly only if absent. Spark's own way syncs
 * nothing and forks {@code readlink} for each rename.
 */
public final class SyncedCheckpointFiles extends FileSystemBasedCheckpointFileManager {
  public SyncedCheckpointFiles(Path root, Configuration configuration) {
    super(root, configuration);
  }

  @Override
  public void renameTempFile(Path draft, Path target, boolean overwrite) {
    try {
      if (overwrite) {
        SyncedFiles.move(local(draft), local(target));
      } else if (!SyncedFiles.moveIfAbsent(local(draft), local(target))) {
        throw new FileAlreadyExistsException(target.toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static java.nio.file.Path local(Path path) {
    return java.nio.file.Path.of(path.toUri().getPath());
  }
}
