package dev.outfall.connector.datagen;

import static dev.outfall.connector.datagen.FieldOptions.END;
import static dev.outfall.connector.datagen.FieldOptions.KIND;
import static dev.outfall.connector.datagen.FieldOptions.LENGTH;
import static dev.outfall.connector.datagen.FieldOptions.MAX;
import static dev.outfall.connector.datagen.FieldOptions.MIN;
import static dev.outfall.connector.datagen.FieldOptions.START;

import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Option;
import dev.outfall.api.row.Kind;
import dev.outfall.connector.datagen.FieldOptions.Style;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Chooses each column's generator from its type and options, and finds where the source ends. */
final class GeneratorPlanner {
  private static final long TEXT_LENGTH = 10;
  private static final long COLLECTION_LENGTH = 3;

  /**
   * A column, or a part of one.
   *
   * @param inCollection inside an array or map, where values are random and take no options
   */
  private record Field(String path, DataType type, boolean inCollection) {
    Field element(DataType elementType) {
      return new Field(path + "[]", elementType, true);
    }
  }

  /** How many values a sequence has before it reaches its end, or that of its type. */
  private record Sequence(String field, long rows, boolean endIsStated) {}

  private final Context context;
  private final FieldOptions options;
  private final long seed;
  private final Optional<Long> statedRows;
  private final List<Sequence> sequences = new ArrayList<>();

  GeneratorPlanner(Context context, long seed) {
    this.context = context;
    this.seed = seed;
    options = new FieldOptions(context);
    statedRows = context.options().find(DatagenConnector.ROWS);
  }

  RowGenerator plan(StructType columns) {
    RowGenerator generator = fields("", columns, false);
    options.refuseUntaken();
    long wanted =
        sequences.stream()
            .filter(Sequence::endIsStated)
            .map(Sequence::rows)
            .reduce(statedRows.orElse(Long.MAX_VALUE), Math::min);
    for (Sequence sequence : sequences) {
      if (hasStatedEnd() && sequence.rows() < wanted) {
        context.refuseColumn(
            sequence.field(),
            "its sequence has room for only " + sequence.rows() + " of " + wanted + " rows",
            "give it a wider type, or set 'fields." + sequence.field() + ".kind' = 'random'");
      }
    }
    return generator;
  }

  /** Returns how many rows the planned columns can give. */
  long rows() {
    return sequences.stream()
        .map(Sequence::rows)
        .reduce(statedRows.orElse(Long.MAX_VALUE), Math::min);
  }

  boolean hasStatedEnd() {
    return statedRows.isPresent() || sequences.stream().anyMatch(Sequence::endIsStated);
  }

  private RowGenerator fields(String prefix, StructType struct, boolean inCollection) {
    List<Generator> generators = new ArrayList<>();
    for (StructField field : struct.fields()) {
      String path = prefix + field.name();
      if (!inCollection) {
        options.declare(path);
      }
      generators.add(generator(new Field(path, field.dataType(), inCollection)));
    }
    return new RowGenerator(List.copyOf(generators));
  }

  private Generator generator(Field field) {
    Optional<NumberLine> line = NumberLine.of(field.type(), context.zone());
    if (options.take(KIND, field.path()).orElseGet(() -> usualStyle(field)) == Style.SEQUENCE) {
      if (line.isPresent()) {
        return sequence(field, line.get());
      }
      if (options.has(KIND, field.path())) {
        options.refuse(KIND, field.path(), "cannot make a sequence of " + field.type().sql(), null);
      }
    }
    // A column's values depend on its name and not its place, so other columns may come and go.
    long salt =
        Generator.random(
            Generator.random(seed, 0), field.path().toLowerCase(Locale.ROOT).hashCode());
    return switch (Kind.of(field.type())) {
      case BOOLEAN -> Generator.booleans(salt);
      case STRING -> Generator.bytes(length(field, TEXT_LENGTH), 'a', 26, salt);
      case BINARY -> Generator.bytes(length(field, TEXT_LENGTH), 0, 256, salt);
      case ARRAY ->
          Generator.array(
              collectionLength(field),
              generator(field.element(((ArrayType) field.type()).elementType())));
      case MAP -> map(field, (MapType) field.type());
      case STRUCT ->
          Generator.struct(
              fields(field.path() + ".", (StructType) field.type(), field.inCollection()));
      default -> between(field, line.orElseThrow(), salt);
    };
  }

  private Style usualStyle(Field field) {
    String path = field.path();
    Kind kind = Kind.of(field.type());
    boolean counts =
        path.equalsIgnoreCase("id") || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMP_NTZ;
    boolean random =
        field.inCollection()
            || options.has(MIN, path)
            || options.has(MAX, path)
            || options.has(LENGTH, path);
    return options.has(START, path) || options.has(END, path) || (counts && !random)
        ? Style.SEQUENCE
        : Style.RANDOM;
  }

  private Generator sequence(Field field, NumberLine line) {
    long start = point(START, field, line).orElse(line.usual().low());
    OptionalLong end = point(END, field, line);
    if (end.orElse(start) < start) {
      options.refuse(END, field.path(), "is below the sequence's start", "set a lower start");
    }
    long rows = count(start, end.orElse(line.limits().high()), line.step());
    sequences.add(new Sequence(field.path(), rows, end.isPresent()));
    return Generator.sequence(line.values(), start, line.step());
  }

  private Generator between(Field field, NumberLine line, long salt) {
    long min = point(MIN, field, line).orElse(line.usual().low());
    long max = point(MAX, field, line).orElse(line.usual().high());
    if (max < min) {
      options.refuse(
          options.has(MAX, field.path()) ? MAX : MIN,
          field.path(),
          "leaves no value between the column's min and max",
          "set both, with min no greater than max");
    }
    return Generator.between(line.values(), min, max, salt);
  }

  private Generator map(Field field, MapType type) {
    int length = collectionLength(field);
    Generator value = generator(field.element(type.valueType()));
    Optional<NumberLine> keys = NumberLine.of(type.keyType(), context.zone());
    if (keys.isEmpty()) {
      return Generator.map(Math.min(length, 1), generator(field.element(type.keyType())), value);
    }
    NumberLine line = keys.get();
    long room = count(line.usual().low(), line.limits().high(), line.step());
    return Generator.map(
        (int) Math.min(length, room),
        Generator.sequence(line.values(), line.usual().low(), line.step()),
        value);
  }

  /** Gives inner collections one element, or a row would triple in size with each level. */
  private int collectionLength(Field field) {
    return length(field, field.inCollection() ? 1 : COLLECTION_LENGTH);
  }

  private int length(Field field, long usual) {
    return options.take(LENGTH, field.path()).orElse(usual).intValue();
  }

  private OptionalLong point(Option<String> option, Field field, NumberLine line) {
    Optional<String> text = options.take(option, field.path());
    OptionalLong point = text.map(line::parse).orElse(OptionalLong.empty());
    if (text.isPresent() && point.isEmpty()) {
      options.refuse(
          option,
          field.path(),
          "is not a value that can be made for " + field.type().sql(),
          "write one such as '" + line.example() + "', within the type's range and precision");
    }
    return point;
  }

  private static long count(long first, long last, long step) {
    return BigInteger.valueOf(last)
        .subtract(BigInteger.valueOf(first))
        .divide(BigInteger.valueOf(step))
        .add(BigInteger.ONE)
        .min(BigInteger.valueOf(Long.MAX_VALUE))
        .longValue();
  }
}
