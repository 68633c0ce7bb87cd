package dev.outfall.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Kind;
import dev.outfall.formats.decode.BadValueException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** Reads a type that holds no others into a column's type, as long as the value stays the same. */
final class ScalarReaders {
  /** Rescaling takes time that grows faster than the digits do. */
  private static final int MAX_DIGITS = 1000;

  private interface Read<T> {
    T from(AvroInput in) throws BadValueException;
  }

  private interface WholeNumber {
    long from(AvroInput in) throws BadValueException;
  }

  private ScalarReaders() {}

  static Optional<ValueReader> of(Schema writer, DataType type) {
    Kind kind = Kind.of(type);
    if (writer.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return decimal.getScale() > MAX_DIGITS
          ? Optional.empty()
          : exact(decimal(writer, decimal.getScale()), type);
    }
    return switch (writer.getType()) {
      case BOOLEAN ->
          when(kind == Kind.BOOLEAN, (in, row, index) -> row.setBoolean(index, in.readBoolean()));
      case INT -> whole(writer, AvroInput::readInt, type);
      case LONG -> whole(writer, AvroInput::readLong, type);
      case FLOAT ->
          when(isFloating(kind), (in, row, index) -> row.setDouble(index, in.readFloat()));
      case DOUBLE ->
          when(
              isFloating(kind),
              (in, row, index) -> {
                double value = in.readDouble();
                if (kind == Kind.FLOAT && Double.compare((float) value, value) != 0) {
                  throw misfit(value, type, "DOUBLE");
                }
                row.setDouble(index, value);
              });
      case ENUM -> {
        List<String> symbols = writer.getEnumSymbols();
        yield when(
            kind == Kind.STRING,
            (in, row, index) -> row.setString(index, symbols.get(in.readChoice(symbols.size()))));
      }
      case STRING, BYTES, FIXED ->
          kind == Kind.STRING
              ? Optional.of(text(writer))
              : when(
                  kind == Kind.BINARY, (in, row, index) -> row.setBytes(index, bytes(writer, in)));
      default -> Optional.empty();
    };
  }

  private static Optional<ValueReader> whole(Schema writer, WholeNumber number, DataType type) {
    Kind kind = Kind.of(type);
    Kind meant = Kind.of(AvroTypes.scalar(writer));
    return switch (kind) {
      // A time may be read as its plain number, which is the way to keep nanoseconds.
      case BYTE, SHORT, INT, LONG -> {
        int unusedBits = Long.SIZE - Byte.SIZE * type.defaultSize();
        yield Optional.of(
            (in, row, index) -> {
              long value = number.from(in);
              if (((value << unusedBits) >> unusedBits) != value) {
                throw misfit(value, type, "BIGINT");
              }
              row.setLong(index, value);
            });
      }
      case FLOAT, DOUBLE, DECIMAL ->
          meant == Kind.INT || meant == Kind.LONG
              ? exact(in -> BigDecimal.valueOf(number.from(in)), type)
              : Optional.empty();
      default -> when(kind == meant, time(AvroTypes.logicalName(writer), number, type));
    };
  }

  private static ValueReader time(String logical, WholeNumber number, DataType type) {
    long factor = logical.endsWith("-millis") ? 1000 : 1;
    long divisor = logical.endsWith("-nanos") ? 1000 : 1;
    return (in, row, index) -> {
      long value = number.from(in);
      if (value % divisor != 0 || value * factor / factor != value) {
        throw misfit(value + " (" + logical + ")", type, "BIGINT");
      }
      row.setLong(index, value * factor / divisor);
    };
  }

  private static Read<BigDecimal> decimal(Schema writer, int scale) {
    return in -> {
      byte[] unscaled = bytes(writer, in);
      if (unscaled.length == 0 || unscaled.length > MAX_DIGITS) {
        throw AvroInput.malformed("a decimal has " + unscaled.length + " bytes");
      }
      return new BigDecimal(new BigInteger(unscaled), scale);
    };
  }

  private static Optional<ValueReader> exact(Read<BigDecimal> number, DataType type) {
    Kind kind = Kind.of(type);
    return switch (kind) {
      case DECIMAL ->
          Optional.of(
              (in, row, index) ->
                  row.setDecimal(index, fit(number.from(in), (DecimalType) type, type)));
      case BYTE, SHORT, INT, LONG -> {
        DecimalType whole = DataTypes.createDecimalType(DecimalType.MAX_PRECISION(), 0);
        yield Optional.of(
            (in, row, index) -> {
              BigInteger value = fit(number.from(in), whole, type).toBigInteger();
              if (value.bitLength() >= Byte.SIZE * type.defaultSize()) {
                throw misfit(value, type, "a DECIMAL");
              }
              row.setLong(index, value.longValue());
            });
      }
      default ->
          when(
              isFloating(kind),
              (in, row, index) -> {
                BigDecimal value = number.from(in);
                double near = kind == Kind.FLOAT ? value.floatValue() : value.doubleValue();
                if (Double.isInfinite(near) || new BigDecimal(near).compareTo(value) != 0) {
                  throw misfit(value.toPlainString(), type, "a DECIMAL");
                }
                row.setDouble(index, near);
              });
    };
  }

  private static BigDecimal fit(BigDecimal value, DecimalType room, DataType declared)
      throws BadValueException {
    BigDecimal scaled = value.setScale(room.scale(), RoundingMode.DOWN);
    if (scaled.precision() > room.precision() || scaled.compareTo(value) != 0) {
      throw misfit(value.toPlainString(), declared, "a DECIMAL with more digits");
    }
    return scaled;
  }

  private static ValueReader text(Schema writer) {
    if (writer.getType() == Schema.Type.FIXED && AvroTypes.logicalName(writer).equals("uuid")) {
      return (in, row, index) -> {
        ByteBuffer halves = ByteBuffer.wrap(bytes(writer, in));
        row.setString(index, new UUID(halves.getLong(), halves.getLong()).toString());
      };
    }
    return (in, row, index) -> row.setBytes(index, requireUtf8(bytes(writer, in)));
  }

  private static byte[] requireUtf8(byte[] text) throws BadValueException {
    try {
      for (int i = 0; i < text.length; i++) {
        if (text[i] < 0) {
          UTF_8.newDecoder().decode(ByteBuffer.wrap(text, i, text.length - i));
          break;
        }
      }
      return text;
    } catch (CharacterCodingException e) {
      throw new BadValueException("the text is not UTF-8", "declare the column as BINARY");
    }
  }

  private static byte[] bytes(Schema writer, AvroInput in) throws BadValueException {
    return in.readFixed(
        writer.getType() == Schema.Type.FIXED ? writer.getFixedSize() : in.readLong());
  }

  private static boolean isFloating(Kind kind) {
    return kind == Kind.FLOAT || kind == Kind.DOUBLE;
  }

  private static Optional<ValueReader> when(boolean fits, ValueReader reader) {
    return fits ? Optional.of(reader) : Optional.empty();
  }

  private static BadValueException misfit(Object value, DataType type, String wider) {
    return BadValueException.of(
        value.toString(),
        "does not fit " + type.sql() + " exactly",
        "declare the column as " + wider);
  }
}
