package dev.outfall.engine.spark;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.storage.Lease;
import dev.outfall.engine.storage.S3Location;
import dev.outfall.engine.storage.SyncedFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.streaming.checkpointing.CheckpointFileManager;
import org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager;
import org.jspecify.annotations.Nullable;

/**
 * Publishes Spark's checkpoint files durably, and truly only if absent. Spark's own way syncs
 * nothing and forks {@code readlink} for each rename, and on S3 it looks before it copies.
 */
public final class SyncedCheckpointFiles extends FileSystemBasedCheckpointFileManager {
  private final @Nullable S3Location bucket;
  private final Configuration configuration;

  public SyncedCheckpointFiles(Path root, Configuration configuration) {
    super(root, configuration);
    this.configuration = configuration;
    bucket =
        isLocal() ? null : S3Location.of(root, configuration).resolve("../".repeat(root.depth()));
  }

  @Override
  public CheckpointFileManager.CancellableFSDataOutputStream createAtomic(
      Path target, boolean overwrite) {
    if (bucket == null) {
      return super.createAtomic(target, overwrite);
    }
    try {
      return new Upload(
          Files.createTempFile("outfall-", ".part"),
          bucket.resolve(target.toUri().getPath()),
          overwrite);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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

  /** Writes to a local file, which goes to S3 once it is whole. */
  private final class Upload extends CheckpointFileManager.CancellableFSDataOutputStream {
    private final java.nio.file.Path draft;
    private final S3Location target;
    private final boolean overwrite;
    private boolean ended;

    Upload(java.nio.file.Path draft, S3Location target, boolean overwrite) throws IOException {
      super(new BufferedOutputStream(Files.newOutputStream(draft)));
      this.draft = draft;
      this.target = target;
      this.overwrite = overwrite;
    }

    @Override
    public void close() throws IOException {
      end(true);
    }

    @Override
    public void cancel() {
      Failure.outside(() -> end(false));
    }

    private synchronized void end(boolean publishes) throws IOException {
      if (ended) {
        return;
      }
      ended = true;
      try {
        super.close();
        if (publishes) {
          Lease.checkClaim(configuration);
        }
        if (publishes && overwrite) {
          target.put(() -> Files.newInputStream(draft));
        } else if (publishes && !target.putIfAbsent(() -> Files.newInputStream(draft))) {
          throw new FileAlreadyExistsException(target.label());
        }
      } finally {
        Files.delete(draft);
      }
    }
  }
}
