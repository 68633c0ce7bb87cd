package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Reads an object's members into the columns or struct fields that their keys name. */
final class JsonStruct {
  /** An object has a key that inferred columns lack. */
  static final class UnknownKeyException extends RuntimeException {
    UnknownKeyException() {
      super(null, null, false, false);
    }
  }

  /** What a key means: the index of its field, and of a field that it misspells, or -1. */
  private record Meaning(int index, int twin) {}

  private static final int KEYS_REMEMBERED = 4096;

  private final StructField[] fields;
  private final int[] positions;
  private final JsonDecoder[] decoders;
  private final Names names;
  private final Columns.Basis basis;
  private final IntPredicate isSupplied;
  private final Map<String, Meaning> meanings = new HashMap<>();

  /** For each field, the number of the last object that had its key, and of one that had a twin. */
  private final long[] seenIn;

  private final long[] twinIn;
  private final String[] twins;
  private long object;

  JsonStruct(StructType type, JsonDecoders factory, String prefix, IntPredicate isSupplied) {
    this(Selection.all(type), factory, prefix, isSupplied);
  }

  JsonStruct(Selection chosen, JsonDecoders factory, String prefix, IntPredicate isSupplied) {
    this(
        chosen,
        field -> factory.of(field.dataType(), field.nullable(), prefix + field.name()),
        factory.basis(),
        isSupplied);
  }

  JsonStruct(
      Selection chosen,
      Function<StructField, JsonDecoder> decoderOf,
      Columns.Basis basis,
      IntPredicate isSupplied) {
    StructType type = chosen.columns();
    this.fields = type.fields();
    this.positions = chosen.indexes();
    this.decoders = Stream.of(fields).map(decoderOf).toArray(JsonDecoder[]::new);
    this.names = new Names(type);
    this.basis = basis;
    this.isSupplied = isSupplied;
    this.seenIn = new long[fields.length];
    this.twinIn = new long[fields.length];
    this.twins = new String[fields.length];
  }

  /** Reads the object at whose start a parser stands, and returns how many fields it had. */
  int fill(JsonParser json, RowBuilder row) throws IOException, BadValueException {
    object++;
    int found = 0;
    String key;
    while ((key = json.nextFieldName()) != null) {
      Meaning meaning = meaning(key);
      json.nextToken();
      if (meaning.index() >= 0) {
        set(json, row, meaning.index());
        found++;
      } else if (basis == Columns.Basis.INFERRED) {
        throw new UnknownKeyException();
      } else {
        json.skipChildren();
        if (meaning.twin() >= 0) {
          twinIn[meaning.twin()] = object;
          twins[meaning.twin()] = key;
        }
      }
    }
    if (found < fields.length && basis != Columns.Basis.READ_BACK) {
      checkAbsent();
    }
    return found;
  }

  /** Describes a record that would be a row of nulls. */
  BadValueException noKeyFound() {
    String keys = Stream.of(fields).map(StructField::name).collect(Collectors.joining(", "));
    return new BadValueException(
        "the record has none of the keys " + BadValueException.quote(keys),
        "declare the keys at the top of each record; an object inside is a STRUCT");
  }

  /** Tells whether the last object had a field's key. */
  boolean hadKey(int index) {
    return seenIn[index] == object;
  }

  List<StructField> neverSeen() {
    return IntStream.range(0, fields.length)
        .filter(i -> seenIn[i] == 0 && !isSupplied.test(i))
        .mapToObj(i -> fields[i])
        .toList();
  }

  private void set(JsonParser json, RowBuilder row, int index)
      throws IOException, BadValueException {
    try {
      if (hadKey(index)) {
        throw new BadValueException("the record has this key twice", "remove one of them", null);
      }
      seenIn[index] = object;
      decoders[index].decode(json, row, positions[index]);
    } catch (BadValueException e) {
      throw e.in(fields[index].name());
    }
  }

  private void checkAbsent() throws BadValueException {
    for (int i = 0; i < fields.length; i++) {
      if (hadKey(i) || isSupplied.test(i)) {
        continue;
      }
      if (twinIn[i] == object) {
        throw Names.twinProblem(fields[i].name(), twins[i]);
      }
      if (!fields[i].nullable()) {
        throw BadValueException.missing().in(fields[i].name());
      }
    }
  }

  private Meaning meaning(String key) {
    Meaning meaning = meanings.get(key);
    if (meaning == null) {
      meaning = new Meaning(names.indexOf(key), names.twinOf(key));
      if (meanings.size() < KEYS_REMEMBERED) {
        meanings.put(key, meaning);
      }
    }
    return meaning;
  }
}
