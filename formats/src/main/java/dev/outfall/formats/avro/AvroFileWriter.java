package dev.outfall.formats.avro;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Rows;
import dev.outfall.formats.encode.RowEncoder;
import dev.outfall.formats.encode.RowWriter;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.Deflater;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;

/** Writes an Avro container file. */
public final class AvroFileWriter implements RowWriter {
  private final Selection columns;
  private final OutputStream out;

  /** Starts a file of columns that passed {@link AvroSchemas#check}. */
  public AvroFileWriter(Location file, Selection columns) throws IOException {
    this.columns = columns;
    this.out = file.create();
  }

  @Override
  public long writeAll(Rows rows) throws IOException {
    RowEncoder encoder = new AvroRowEncoder(columns, new byte[0]);
    long count = 0;
    try (DataFileWriter<Void> file = new DataFileWriter<>(new GenericDatumWriter<Void>())) {
      // Deflate is the one codec that the specification requires of every reader.
      file.setCodec(CodecFactory.deflateCodec(Deflater.BEST_SPEED));
      file.create(AvroSchemas.of(columns.columns(), "Row"), out);
      while (rows.next()) {
        try {
          Bytes record = encoder.encode(rows.row());
          if (record.length() > AvroBlocks.MAX_BYTES / 2) {
            rows.reject("the row takes more than " + (AvroBlocks.MAX_BYTES >> 21) + " MB as Avro");
            continue;
          }
          file.appendEncoded(ByteBuffer.wrap(record.array(), record.offset(), record.length()));
          count++;
        } catch (UnencodableException e) {
          rows.reject(e.reason());
        }
      }
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
