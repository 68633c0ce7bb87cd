package dev.outfall.formats.avro;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;

/** Makes one Avro container file of several, by copying their blocks. */
public final class AvroFileJoin {
  private AvroFileJoin() {}

  /** Joins one or more files of one schema, in their order. */
  public static void join(List<Location> parts, Location target) throws IOException {
    try (OutputStream out = target.create();
        DataFileWriter<Void> whole = new DataFileWriter<>(new GenericDatumWriter<Void>())) {
      for (int i = 0; i < parts.size(); i++) {
        try (InputStream in = parts.get(i).open();
            DataFileStream<Void> part = new DataFileStream<>(in, new GenericDatumReader<Void>())) {
          if (i == 0) {
            whole.setCodec(CodecFactory.fromString(part.getMetaString(DataFileConstants.CODEC)));
            whole.create(part.getSchema(), out);
          }
          whole.appendAllFrom(part, /* recompress= */ false);
        }
      }
    }
  }
}
