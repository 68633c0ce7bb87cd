package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Notation;
import dev.outfall.formats.decode.TextDecoder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.postgresql.util.ByteConverter;

/** Reads one column's values from their binary form. */
@FunctionalInterface
interface CopyDecoder {
  /** Sets a value from a buffer that holds it and nothing more. */
  void decode(ByteBuffer field, RowBuilder row, int index) throws UnfitValueException;

  /** Reads the next field, with its length. */
  default void decodeOrNull(ByteBuffer fields, RowBuilder row, int index)
      throws UnfitValueException {
    int length = fields.getInt();
    if (length < 0) {
      row.setNull(index);
    } else {
      ByteBuffer field = fields.slice(fields.position(), length);
      fields.position(fields.position() + length);
      decode(field, row, index);
    }
  }

  /** Returns the decoder for a type for which {@link PostgresType#widenedFor} has an answer. */
  static CopyDecoder of(PostgresType type, DataType wanted) {
    if (type.isArray()) {
      return array(of(type.element(), ((ArrayType) wanted).elementType()), wanted);
    }
    ExactNumbers numbers = new ExactNumbers(wanted);
    return switch (type.base()) {
      case BOOL -> (field, row, i) -> row.setBoolean(i, field.get() != 0);
      case INT2 -> (field, row, i) -> numbers.setWhole(row, i, field.getShort());
      case INT4 -> (field, row, i) -> numbers.setWhole(row, i, field.getInt());
      case INT8 -> (field, row, i) -> numbers.setWhole(row, i, field.getLong());
      case FLOAT4 -> (field, row, i) -> numbers.setFloating(row, i, field.getFloat());
      case FLOAT8 -> (field, row, i) -> numbers.setFloating(row, i, field.getDouble());
      case NUMERIC ->
          (field, row, i) -> {
            Number number = ByteConverter.numeric(rest(field));
            if (!(number instanceof BigDecimal finite)) {
              throw new UnfitValueException(number, wanted);
            }
            numbers.setDecimal(row, i, finite);
          };
      case TEXT, VARCHAR, CITEXT, ANYENUM, JSON, BYTEA -> bytes(wanted);
      case JSONB -> {
        CopyDecoder text = bytes(wanted);
        yield (field, row, i) -> text.decode(field.position(1), row, i);
      }
      case UUID ->
          (field, row, i) ->
              row.setString(i, new UUID(field.getLong(), field.getLong()).toString());
      case DATE ->
          (field, row, i) ->
              row.setLong(
                  i, since1970(field.getInt(), PostgresType.EPOCH_DAYS, Integer.MAX_VALUE, wanted));
      case TIMESTAMPTZ, TIMESTAMP ->
          (field, row, i) ->
              row.setLong(
                  i, since1970(field.getLong(), PostgresType.EPOCH_MICROS, Long.MAX_VALUE, wanted));
      case INTERVAL -> interval(wanted);
      case OTHER ->
          throw new IllegalArgumentException("Cannot decode a column as: " + wanted.sql());
    };
  }

  private static CopyDecoder array(CopyDecoder element, DataType wanted) {
    return (field, row, index) -> {
      int dimensions = field.getInt();
      if (dimensions > 1) {
        throw new UnfitValueException("an array of " + dimensions + " dimensions", wanted);
      }
      RowBuilder elements = row.setArray(index);
      // The flags and the type come next, and then a size and a first index for each dimension.
      field.position((3 + 2 * dimensions) * Integer.BYTES);
      for (int i = 0; field.hasRemaining(); i++) {
        element.decodeOrNull(field, elements, i);
      }
    };
  }

  private static CopyDecoder bytes(DataType wanted) {
    if (!Kind.of(wanted).isNested()) {
      return (field, row, index) -> row.setBytes(index, rest(field));
    }
    TextDecoder json = TextDecoder.of(wanted, Notation.STANDARD);
    return (field, row, index) -> {
      try {
        json.decode(new String(rest(field), UTF_8), row, index);
      } catch (BadValueException e) {
        throw new UnfitValueException(e);
      }
    };
  }

  private static CopyDecoder interval(DataType wanted) {
    boolean inMonths = Kind.of(wanted) == Kind.YEAR_MONTH_INTERVAL;
    return (field, row, index) -> {
      long time = field.getLong();
      int days = field.getInt();
      int months = field.getInt();
      BigInteger micros =
          BigInteger.valueOf(days)
              .multiply(BigInteger.valueOf(PostgresType.MICROS_IN_A_DAY))
              .add(BigInteger.valueOf(time));
      if (inMonths ? micros.signum() != 0 : months != 0 || micros.bitLength() >= Long.SIZE) {
        throw new UnfitValueException(months + " months and " + micros + " microseconds", wanted);
      }
      row.setLong(index, inMonths ? months : micros.longValue());
    };
  }

  /** The least and the greatest number of the stored width stand for the two infinities. */
  private static long since1970(long since2000, long epoch, long greatest, DataType wanted)
      throws UnfitValueException {
    if (since2000 < -greatest || since2000 > greatest - epoch) {
      throw new UnfitValueException("an infinite or very late time", wanted);
    }
    return since2000 + epoch;
  }

  private static byte[] rest(ByteBuffer field) {
    byte[] bytes = new byte[field.remaining()];
    field.get(bytes);
    return bytes;
  }
}
