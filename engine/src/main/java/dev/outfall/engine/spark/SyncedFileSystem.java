package dev.outfall.engine.spark;

import dev.outfall.engine.storage.SyncedFiles;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's local file system, except that it syncs what it writes, keeps no .crc files and forks no
 * {@code chmod} or {@code ls}. It has to extend {@link LocalFileSystem}, which RocksDB state casts
 * to.
 */
public final class SyncedFileSystem extends LocalFileSystem {
  public SyncedFileSystem() {
    super(new Raw());
    setWriteChecksum(false);
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    protected OutputStream createOutputStreamWithMode(
        Path file, boolean append, @Nullable FsPermission permission) throws IOException {
      return append
          ? super.createOutputStreamWithMode(file, true, permission)
          : SyncedFiles.create(local(file));
    }

    @Override
    protected boolean mkOneDirWithMode(Path folder, File local, @Nullable FsPermission permission)
        throws IOException {
      SyncedFiles.makeFolders(local.toPath());
      return true;
    }

    @Override
    public void setPermission(Path file, FsPermission permission) {
      // The process's umask decides, as it does for every other file that Outfall writes.
    }

    @Override
    public FileStatus getFileStatus(Path file) throws IOException {
      FileStatus status = super.getFileStatus(file);
      // Hadoop's own status runs "ls" when it is asked for its owner or permissions.
      return new FileStatus(
          status.getLen(),
          status.isDirectory(),
          1,
          status.getBlockSize(),
          status.getModificationTime(),
          status.getPath());
    }

    private java.nio.file.Path local(Path file) {
      return pathToFile(file).toPath();
    }
  }
}
