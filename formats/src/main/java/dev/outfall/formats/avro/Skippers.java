package dev.outfall.formats.avro;

import static java.util.Objects.requireNonNull;

import dev.outfall.formats.decode.BadValueException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.avro.Schema;

/** Makes what passes over values that no column wants. */
final class Skippers {
  /** Passes over one value. */
  interface Skipper {
    void skip(AvroInput in) throws BadValueException;
  }

  /** Left out of records, or a small schema could hold billions of values that take no bytes. */
  static final Skipper NO_BYTES = in -> {};

  private final IdentityHashMap<Schema, Skipper> records = new IdentityHashMap<>();

  Skipper of(Schema schema) {
    return of(schema, 0);
  }

  private Skipper of(Schema schema, int depth) {
    return switch (schema.getType()) {
      case NULL -> NO_BYTES;
      case BOOLEAN -> AvroInput::readBoolean;
      case INT, LONG, ENUM -> AvroInput::readLong;
      case FLOAT -> AvroInput::readFloat;
      case DOUBLE -> AvroInput::readDouble;
      case STRING, BYTES -> in -> in.skip(in.readLong());
      case FIXED -> schema.getFixedSize() == 0 ? NO_BYTES : in -> in.skip(schema.getFixedSize());
      case ARRAY -> items(NO_BYTES, of(schema.getElementType(), depth + 1));
      case MAP -> items(in -> in.skip(in.readLong()), of(schema.getValueType(), depth + 1));
      case UNION -> {
        List<Skipper> branches = schema.getTypes().stream().map(type -> of(type, depth)).toList();
        yield in -> branches.get(in.readChoice(branches.size())).skip(in);
      }
      case RECORD -> records.containsKey(schema) ? records.get(schema) : record(schema, depth);
    };
  }

  private static Skipper items(Skipper key, Skipper value) {
    return in -> {
      in.enter();
      for (int count = in.readBlockCount(); count > 0; count = in.readBlockCount()) {
        for (int i = 0; i < count; i++) {
          key.skip(in);
          value.skip(in);
        }
      }
      in.leave();
    };
  }

  private Skipper record(Schema schema, int depth) {
    if (depth > AvroInput.MAX_NESTING) {
      return in -> {
        throw AvroInput.tooDeep();
      };
    }
    List<Skipper> fields = new ArrayList<>();
    // Known before its fields are, since a record may hold itself.
    records.put(
        schema,
        in -> {
          in.enter();
          for (Skipper field : fields) {
            field.skip(in);
          }
          in.leave();
        });
    schema.getFields().forEach(field -> fields.add(of(field.schema(), depth + 1)));
    fields.removeIf(field -> field == NO_BYTES);
    if (fields.isEmpty()) {
      records.put(schema, NO_BYTES);
    }
    return requireNonNull(records.get(schema));
  }
}
