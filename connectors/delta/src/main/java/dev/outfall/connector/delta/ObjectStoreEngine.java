package dev.outfall.connector.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.connector.Location;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.engine.DefaultParquetHandler;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;

/**
 * Kernel's access to a table on S3. Delta's own log store looks before it writes, which keeps only
 * one process's writers apart.
 */
final class ObjectStoreEngine extends DefaultEngine {
  private final Location log;
  private final Engine local;
  private final FileIO files;

  ObjectStoreEngine(Location root, Configuration hadoop) {
    this(new LogFiles(root.resolve(LogFolder.NAME), hadoop), LocalEngine.of(hadoop));
  }

  private ObjectStoreEngine(LogFiles files, Engine local) {
    super(files);
    this.files = files;
    this.log = files.log;
    this.local = local;
  }

  @Override
  public ParquetHandler getParquetHandler() {
    return new DefaultParquetHandler(files) {
      /** Kernel alone would publish a checkpoint that an error has cut short. */
      @Override
      public void writeParquetFileAtomically(
          String path, CloseableIterator<FilteredColumnarBatch> data) throws IOException {
        Path folder = Files.createTempDirectory("outfall-");
        Path draft = folder.resolve("checkpoint.parquet");
        try {
          local
              .getParquetHandler()
              .writeParquetFileAtomically(
                  new org.apache.hadoop.fs.Path(draft.toUri()).toString(), data);
          publish(log, path, Files.readAllBytes(draft), false);
        } finally {
          org.apache.commons.io.FileUtils.deleteDirectory(folder.toFile());
        }
      }
    };
  }

  private static void publish(Location log, String path, byte[] content, boolean overwrite)
      throws IOException {
    Location file = log.resolve(path.substring(path.lastIndexOf('/') + 1));
    if (overwrite) {
      file.replace(content);
    } else if (!file.createIfAbsent(content)) {
      throw new FileAlreadyExistsException(path);
    }
  }

  private static final class LogFiles extends LocalEngine.ExpiringFiles {
    private final Location log;

    LogFiles(Location log, Configuration hadoop) {
      super(hadoop);
      this.log = log;
    }

    @Override
    public OutputFile newOutputFile(String path) {
      OutputFile plain = super.newOutputFile(path);
      return new OutputFile() {
        @Override
        public String path() {
          return path;
        }

        @Override
        public PositionOutputStream create(boolean putIfAbsent) throws IOException {
          return plain.create(putIfAbsent);
        }

        @Override
        public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
            throws IOException {
          StringBuilder text = new StringBuilder();
          try (lines) {
            lines.forEachRemaining(line -> text.append(line).append('\n'));
          }
          publish(log, path, text.toString().getBytes(UTF_8), overwrite);
        }
      };
    }
  }
}
