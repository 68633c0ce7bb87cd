package dev.outfall.formats.avro;

import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.RecordedRow;
import dev.outfall.formats.encode.Selection;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.spark.sql.types.StructType;

/** Has Avro's own library write records, and the code under test read them. */
final class Decoded {
  private Decoded() {}

  /** Parses a schema in which single quotes stand for double ones. */
  static Schema schema(String text) {
    return new Schema.Parser().parse(text.replace('\'', '"'));
  }

  static Schema record(String fields) {
    return schema("{'type':'record','name':'R','fields':[" + fields + "]}");
  }

  /** Encodes a record that is given in Avro's JSON form. */
  static byte[] bytes(Schema writer, String json) throws IOException {
    return write(
        writer,
        new GenericDatumReader<>(writer)
            .read(null, DecoderFactory.get().jsonDecoder(writer, json.replace('\'', '"'))));
  }

  static byte[] write(Schema writer, Object datum) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder out = EncoderFactory.get().blockingBinaryEncoder(bytes, null);
    new GenericDatumWriter<>(writer).write(datum, out);
    out.flush();
    return bytes.toByteArray();
  }

  /** Returns the row as text, or the reason why there is none. */
  static String read(Schema writer, String columns, byte[] bytes) {
    StructType type = StructType.fromDDL(columns);
    RecordedRow row = new RecordedRow(type.size());
    try {
      AvroInput in = new AvroInput(bytes, 0);
      new RecordReaders(Columns.Basis.DECLARED, unused -> {})
          .row(writer, Selection.all(type))
          .read(in, row, 0);
      return in.remaining() == 0 ? row.toString() : "bytes are left";
    } catch (BadValueException e) {
      return e.reason();
    }
  }
}
