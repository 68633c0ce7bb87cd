package dev.outfall.connector.delta;

import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.engine.DefaultParquetHandler;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Kernel's access to a table on a local disk. */
final class LocalEngine extends DefaultEngine {
  private final FileIO files;

  private LocalEngine(FileIO files) {
    super(files);
    this.files = files;
  }

  static Engine of(Configuration hadoop) {
    Configuration own = new Configuration(hadoop);
    own.set("io.delta.kernel.logStore.file.impl", LocalLogStore.class.getName());
    return new LocalEngine(new ExpiringFiles(own));
  }

  /** Kernel expires a log entry, but would leave its checksum for ever. */
  static class ExpiringFiles extends HadoopFileIO {
    ExpiringFiles(Configuration hadoop) {
      super(hadoop);
    }

    @Override
    public boolean delete(String path) throws IOException {
      if (path.endsWith(".json")) {
        super.delete(path.replaceFirst("json$", "crc"));
      }
      return super.delete(path);
    }
  }

  @Override
  public ParquetHandler getParquetHandler() {
    return new DefaultParquetHandler(files) {
      /** Kernel alone would publish a checkpoint unsynced, and even one cut short by an error. */
      @Override
      public void writeParquetFileAtomically(
          String path, CloseableIterator<FilteredColumnarBatch> data) throws IOException {
        LocalLogStore.publish(
            new Path(path),
            /* overwrite= */ false,
            draft -> super.writeParquetFileAtomically(new Path(draft.toUri()).toString(), data));
      }
    };
  }
}
