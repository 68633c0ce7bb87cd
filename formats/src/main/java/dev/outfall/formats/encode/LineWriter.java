package dev.outfall.formats.encode;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Rows;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Writes a file of records that each end in a line feed. */
public final class LineWriter implements RowWriter {
  private final OutputStream out;
  private final RowEncoder encoder;
  private final @Nullable Bytes header;

  private LineWriter(Location file, RowEncoder encoder, @Nullable Bytes header) throws IOException {
    this.out = file.create();
    this.encoder = encoder;
    this.header = header;
  }

  public static LineWriter of(Location file, RowEncoder encoder) throws IOException {
    return new LineWriter(file, encoder, null);
  }

  public static LineWriter withHeader(Location file, CsvRowEncoder encoder) throws IOException {
    return new LineWriter(file, encoder, encoder.header());
  }

  @Override
  public long writeAll(Rows rows) throws IOException {
    if (header != null) {
      writeLine(header);
    }
    long count = 0;
    while (rows.next()) {
      try {
        writeLine(encoder.encode(rows.row()));
        count++;
      } catch (UnencodableException e) {
        rows.reject(e.reason());
      }
    }
    out.close();
    return count;
  }

  private void writeLine(Bytes record) throws IOException {
    out.write(record.array(), record.offset(), record.length());
    out.write('\n');
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
