package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.UnencodableException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * Writes one column's values in the binary form of the table's own type. COPY converts nothing: it
 * would take the eight bytes of a bigint for a double without complaint.
 */
@FunctionalInterface
interface CopyEncoder {
  /** Both types begin on 24 November 4714 BC, and dates end with the year 5874897. */
  long FIRST_DAY = -2_440_588;

  long LAST_DAY = 2_145_042_905;
  long FIRST_MICROSECOND = FIRST_DAY * PostgresType.MICROS_IN_A_DAY;

  /** Appends a field, with its length. After a throw, part of it may have been appended. */
  void encode(Values values, int index, CopyBuffer out) throws UnencodableException;

  default void encodeOrNull(Values values, int index, CopyBuffer out) throws UnencodableException {
    if (values.isNull(index)) {
      out.nullField();
    } else {
      encode(values, index, out);
    }
  }

  /** Returns the encoder for a type that {@link PostgresType#widenedFor} leaves as it is. */
  static CopyEncoder of(String column, DataType input, PostgresType type) {
    if (type.isArray()) {
      return array(
          of(column, ((ArrayType) input).elementType(), type.element()), type.elementOid());
    }
    Kind kind = Kind.of(input);
    return switch (type.base()) {
      case BOOL -> (values, i, out) -> out.field(1).put((byte) (values.getBoolean(i) ? 1 : 0));
      case INT2 -> (values, i, out) -> out.field(2).putShort((short) values.getLong(i));
      case INT4 -> (values, i, out) -> out.field(4).putInt((int) values.getLong(i));
      case INT8 -> (values, i, out) -> out.field(8).putLong(values.getLong(i));
      case FLOAT4 ->
          kind == Kind.FLOAT
              ? (values, i, out) -> out.field(4).putFloat(values.getFloat(i))
              : (values, i, out) -> out.field(4).putFloat((float) values.getLong(i));
      case FLOAT8 ->
          kind == Kind.FLOAT || kind == Kind.DOUBLE
              ? (values, i, out) -> out.field(8).putDouble(values.getDouble(i))
              : (values, i, out) -> out.field(8).putDouble((double) values.getLong(i));
      case NUMERIC -> NumericEncoder.of(input);
      case TEXT, VARCHAR, CITEXT, ANYENUM, JSON, JSONB -> new TextEncoder(column, input, type);
      case UUID -> uuid(column);
      case BYTEA ->
          (values, i, out) -> {
            Bytes bytes = values.getBytes(i);
            out.field(bytes.length()).put(bytes.array(), bytes.offset(), bytes.length());
          };
      case DATE ->
          (values, i, out) ->
              out.field(4)
                  .putInt(
                      (int)
                          (inRange(column, values.getLong(i), FIRST_DAY, LAST_DAY)
                              - PostgresType.EPOCH_DAYS));
      case TIMESTAMPTZ, TIMESTAMP ->
          (values, i, out) ->
              out.field(8)
                  .putLong(
                      inRange(column, values.getLong(i), FIRST_MICROSECOND, Long.MAX_VALUE)
                          - PostgresType.EPOCH_MICROS);
      case INTERVAL ->
          kind == Kind.YEAR_MONTH_INTERVAL
              ? (values, i, out) -> interval(values.getLong(i), 0, out)
              : (values, i, out) -> interval(0, values.getLong(i), out);
      case OTHER -> throw new IllegalArgumentException("Cannot encode column: " + column);
    };
  }

  private static CopyEncoder array(CopyEncoder element, int elementOid) {
    return (values, index, out) -> {
      Values elements = values.getArray(index);
      int start = out.startField();
      // One dimension, flags that the server works out anew, the type, the size and the first
      // index.
      out.reserve(5 * Integer.BYTES)
          .putInt(1)
          .putInt(0)
          .putInt(elementOid)
          .putInt(elements.size())
          .putInt(1);
      for (int i = 0; i < elements.size(); i++) {
        element.encodeOrNull(elements, i, out);
      }
      out.endField(start);
    };
  }

  /** Takes only the spelling in which the server gives a UUID back. */
  private static CopyEncoder uuid(String column) {
    Matcher canonical = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").matcher("");
    return (values, index, out) -> {
      String text = values.getString(index);
      if (!canonical.reset(text).matches()) {
        throw new UnencodableException(
            column,
            "is a uuid, which keeps only text in lower case and with hyphens, such as"
                + " 123e4567-e89b-12d3-a456-426614174000");
      }
      UUID uuid = UUID.fromString(text);
      out.field(16).putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
    };
  }

  private static void interval(long months, long micros, CopyBuffer out) {
    out.field(16)
        .putLong(micros % PostgresType.MICROS_IN_A_DAY)
        .putInt((int) (micros / PostgresType.MICROS_IN_A_DAY))
        .putInt((int) months);
  }

  private static long inRange(String column, long time, long first, long last)
      throws UnencodableException {
    if (time < first || time > last) {
      throw new UnencodableException(
          column, "is outside PostgreSQL's range of 4714 BC to AD 5874897");
    }
    return time;
  }
}
