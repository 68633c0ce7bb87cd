package dev.outfall.formats.avro;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.message.BadMessageException;
import dev.outfall.formats.message.MessageDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryData;

/** Decodes each message by the schema that its first bytes name. */
final class AvroMessageDecoder implements MessageDecoder {
  /** So many unknown ids, before any record was read, are no stray records. */
  private static final int MAX_UNKNOWN_AT_START = 100;

  private interface Body {
    void read(byte[] message, int start, RowBuilder row) throws BadValueException;
  }

  private final SchemaRegistry registry;
  private final List<String> topics;
  private final Selection columns;
  private final Consumer<String> warnings;
  private final Map<Object, Optional<Body>> bodies = SchemaRegistry.recent(256);
  private boolean trustsRegistry;
  private int unknown;

  AvroMessageDecoder(
      SchemaRegistry registry, List<String> topics, Selection columns, Consumer<String> warnings) {
    this.registry = registry;
    this.topics = topics;
    this.columns = columns;
    this.warnings = warnings;
  }

  @Override
  public void decode(byte[] message, RowBuilder row) throws BadMessageException, IOException {
    ByteBuffer prefix = ByteBuffer.wrap(message);
    Object id = schemaId(prefix);
    Optional<Body> body = bodies.get(id);
    if (body == null) {
      body = prepare(id);
      bodies.put(id, body);
    }
    if (body.isEmpty()) {
      throw unknown(id);
    }
    try {
      body.get().read(message, prefix.position(), row);
      trustsRegistry = true;
    } catch (BadValueException e) {
      throw new BadMessageException(
          e.reason() + " (schema " + id + ")", e.workaround().orElse(null));
    }
  }

  @Override
  public void expectBadMessages() {
    trustsRegistry = true;
  }

  private static Object schemaId(ByteBuffer message) throws BadMessageException {
    int version = message.hasRemaining() ? message.get() : -1;
    if (version == 0 && message.remaining() >= Integer.BYTES) {
      return message.getInt();
    } else if (version == 1 && message.remaining() >= 2 * Long.BYTES) {
      return new UUID(message.getLong(), message.getLong());
    }
    throw new BadMessageException(
        "the record does not start with a schema id, as Avro in Confluent's wire format does",
        "check the topic's format, or read it with format = 'bytes'");
  }

  private Optional<Body> prepare(Object id) throws IOException {
    try {
      return registry.find(id).map(writer -> body(id, writer));
    } catch (BadValueException unreadable) {
      return Optional.of(
          (message, start, row) -> {
            throw unreadable;
          });
    }
  }

  private Body body(Object id, Schema writer) {
    ValueReader reader =
        new RecordReaders(
                Columns.Basis.DECLARED, lack -> warnings.accept("Avro schema " + id + " " + lack))
            .row(writer, columns);
    if (writer.getType() == Schema.Type.BYTES) {
      // Confluent's serializers leave out the length of a message that is nothing but bytes.
      return (message, start, row) -> reader.read(withLength(message, start), row, 0);
    }
    return (message, start, row) -> {
      AvroInput in = new AvroInput(message, start);
      reader.read(in, row, 0);
      if (in.remaining() > 0) {
        throw AvroInput.malformed(in.remaining() + " bytes are left over");
      }
    };
  }

  private static AvroInput withLength(byte[] message, int start) {
    int length = message.length - start;
    byte[] value = new byte[length + 5];
    int at = BinaryData.encodeInt(length, value, 0);
    System.arraycopy(message, start, value, at, length);
    return new AvroInput(value, 0);
  }

  /** Blames the record only where there is a sign that the registry is the right one. */
  private BadMessageException unknown(Object id) throws IOException {
    String problem = registry + " has no schema " + id;
    if (!trustsRegistry && (++unknown > MAX_UNKNOWN_AT_START || (unknown == 1 && !knowsTopics()))) {
      throw new RefusedException(
          problem
              + (unknown == 1
                  ? ", nor a subject for the topic"
                  : ", nor those of " + MAX_UNKNOWN_AT_START + " records before it"),
          "set schema.registry to the registry that the topic's producers use, or restore the"
              + " schema there");
    }
    return new BadMessageException(problem, "check that the record's producer uses this registry");
  }

  private boolean knowsTopics() throws IOException {
    for (String topic : topics) {
      if (registry.hasSubject(topic + "-value") || registry.hasSubject(topic + "-key")) {
        return true;
      }
    }
    return false;
  }
}
