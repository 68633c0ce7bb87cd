package dev.outfall.formats.parquet;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Lets Parquet read a location, which can only skip forwards. */
record LocationInputFile(Location file) implements InputFile {
  @Override
  public long getLength() throws IOException {
    return file.stat().orElseThrow(() -> new NoSuchFileException(file.label())).size();
  }

  @Override
  public SeekableInputStream newStream() throws IOException {
    Reopening stream = new Reopening();
    return new DelegatingSeekableInputStream(stream) {
      @Override
      public long getPos() {
        return stream.position;
      }

      @Override
      public void seek(long position) throws IOException {
        stream.seek(position);
      }
    };
  }

  private final class Reopening extends ProxyInputStream {
    private long position;

    Reopening() throws IOException {
      super(file.open());
    }

    void seek(long target) throws IOException {
      if (target < position) {
        in.close();
        in = file.open();
        position = 0;
      }
      in.skipNBytes(target - position);
      position = target;
    }

    @Override
    protected void afterRead(int count) {
      position += Math.max(0, count);
    }
  }
}
