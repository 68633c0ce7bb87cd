package dev.outfall.formats.encode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Values;
import java.io.IOException;
import java.io.UncheckedIOException;

/** One generator and one array, reused for every value that an encoder writes. */
final class JsonBuffer {
  private static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          .rootValueSeparator("")
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .build();

  private final ByteBuilder bytes = new ByteBuilder();
  private final JsonGenerator json;

  JsonBuffer() {
    try {
      json = FACTORY.createGenerator(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Bytes fill(JsonWriter writer, Values values, int index) {
    bytes.clear();
    try {
      writer.writePresent(json, values, index);
      json.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }
}
