package dev.outfall.formats.decode;

import dev.outfall.api.row.Kind;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The types that can still keep every plain value seen in one column. */
final class ScalarShape {
  /** The decoders by which a text proves to be a time. */
  record Readers(char point, Map<Kind, TextDecoder> times) {
    Readers(Notation notation) {
      this(
          notation.point(),
          Map.of(
              Kind.DATE, TextDecoder.of(DataTypes.DateType, notation),
              Kind.TIMESTAMP, TextDecoder.of(DataTypes.TimestampType, notation),
              Kind.TIMESTAMP_NTZ, TextDecoder.of(DataTypes.TimestampNTZType, notation)));
    }
  }

  private static final int MOST_DIGITS = 38;
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private final Set<Kind> possible =
      EnumSet.of(
          Kind.BOOLEAN,
          Kind.LONG,
          Kind.DOUBLE,
          Kind.DECIMAL,
          Kind.DATE,
          Kind.TIMESTAMP,
          Kind.TIMESTAMP_NTZ);
  private boolean empty = true;
  private long wholeDigits;
  private int scale;

  /** Guards a column whose numeric type was inferred against later values that it would change. */
  static TextDecoder guard(DataType type, TextDecoder decoder) {
    if (!Set.of(Kind.LONG, Kind.DOUBLE, Kind.DECIMAL).contains(Kind.of(type))) {
      return decoder;
    }
    return (text, row, index) -> {
      if (NumberText.isCode(text.strip())) {
        throw BadValueException.of(
            text,
            "would not keep its spelling in the inferred type " + type.sql(),
            "declare the source's columns, this one as STRING or as a number");
      }
      decoder.decode(text, row, index);
    };
  }

  boolean isEmpty() {
    return empty;
  }

  void addString() {
    keep(Set.of());
  }

  void addBoolean() {
    keep(Set.of(Kind.BOOLEAN));
  }

  /** Adds a value that has no type of its own, such as a CSV field. */
  void addText(String written, Readers readers) {
    String text = written.strip();
    if (text.isEmpty() || possible.isEmpty()) {
      return;
    }
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      addBoolean();
      return;
    }
    Set<Kind> kinds =
        NumberText.isCode(text) ? EnumSet.noneOf(Kind.class) : numeric(text, readers.point());
    readers
        .times()
        .forEach(
            (kind, decoder) -> {
              if (possible.contains(kind) && reads(decoder, text)) {
                kinds.add(kind);
              }
            });
    keep(kinds);
  }

  void addNumber(String text, char point) {
    keep(numeric(text, point));
  }

  private Set<Kind> numeric(String text, char point) {
    int digits = NumberText.digits(text, point);
    if (digits < 0) {
      return NOT_FINITE.contains(text) ? EnumSet.of(Kind.DOUBLE) : EnumSet.noneOf(Kind.class);
    }
    BigDecimal value = new BigDecimal(text.replace(point, '.'));
    wholeDigits = Math.max(wholeDigits, NumberText.wholeDigits(value));
    scale = Math.max(scale, value.scale());
    Set<Kind> kinds = EnumSet.of(Kind.DECIMAL);
    boolean whole = NumberText.afterDigits(text, 1) == text.length();
    if (whole && value.toBigInteger().bitLength() < Long.SIZE) {
      kinds.add(Kind.LONG);
    }
    double nearest = value.doubleValue();
    boolean inRange = Double.isFinite(nearest) && (nearest != 0 || digits == 0);
    if (inRange && (digits <= 15 || (!whole && NumberText.survives(value, nearest, false)))) {
      kinds.add(Kind.DOUBLE);
    }
    return kinds;
  }

  DataType type() {
    if (empty) {
      return DataTypes.StringType;
    }
    // A time comes before a number, since only the user's pattern makes 20240331 one.
    Stream<DataType> preferred =
        Stream.of(
            DataTypes.BooleanType,
            DataTypes.DateType,
            DataTypes.TimestampType,
            DataTypes.TimestampNTZType,
            DataTypes.LongType,
            DataTypes.DoubleType);
    boolean decimal = possible.contains(Kind.DECIMAL) && wholeDigits + scale <= MOST_DIGITS;
    return preferred
        .filter(type -> possible.contains(Kind.of(type)))
        .findFirst()
        .orElseGet(
            () -> decimal ? DataTypes.createDecimalType(MOST_DIGITS, scale) : DataTypes.StringType);
  }

  private void keep(Set<Kind> kinds) {
    empty = false;
    possible.retainAll(kinds);
  }

  private static boolean reads(TextDecoder decoder, String text) {
    try {
      decoder.check(text);
      return true;
    } catch (BadValueException e) {
      return false;
    }
  }
}
