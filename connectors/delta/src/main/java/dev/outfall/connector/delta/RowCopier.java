package dev.outfall.connector.delta;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.encode.Utf8Check;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/**
 * Copies the sink's rows into a buffer in the table's shape: its order of fields and its widths of
 * numbers. On the way it enforces the table's NOT NULL and text lengths.
 */
final class RowCopier {
  /** Where Spark notes a column's real type, if that has CHAR or VARCHAR in it. */
  static final String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  private interface Copier {
    void copy(Values from, int index, int slot) throws UnencodableException;
  }

  private final RowBuffer buffer;
  private final Utf8Check utf8;
  private final StructCopier columns;

  /** Takes a table's shape that {@link SchemaMerge} found to hold the given columns. */
  RowCopier(StructType given, StructType shape, RowBuffer buffer) {
    this.buffer = buffer;
    utf8 = new Utf8Check(Selection.all(given));
    columns = new StructCopier("", given, shape, shape);
  }

  /** Returns the copy's first slot. */
  int copy(Values row) throws UnencodableException {
    utf8.check(row);
    return columns.copy(row);
  }

  /**
   * Returns the copier of one field, element, key or value.
   *
   * @param declared the stored type, perhaps with CHAR or VARCHAR in place of STRING
   */
  private Copier copier(
      String path, DataType given, DataType stored, DataType declared, boolean nullable) {
    Copier value = value(path, given, stored, declared);
    return (from, index, slot) -> {
      if (!from.isNull(index)) {
        value.copy(from, index, slot);
      } else if (!nullable) {
        throw new UnencodableException(path, "holds a null where the table has NOT NULL");
      }
    };
  }

  private Copier value(String path, DataType given, DataType stored, DataType declared) {
    return switch (Kind.of(stored)) {
      case BOOLEAN -> (from, i, slot) -> buffer.setLong(slot, from.getBoolean(i) ? 1 : 0);
      case FLOAT, DOUBLE ->
          Widths.isInteger(given)
              ? (from, i, slot) -> buffer.setDouble(slot, (double) from.getLong(i))
              : (from, i, slot) -> buffer.setDouble(slot, from.getDouble(i));
      case DECIMAL -> decimal(given, (DecimalType) stored);
      case STRING, BINARY -> bytes(path, declared);
      case ARRAY -> array(path, (ArrayType) given, (ArrayType) stored, (ArrayType) declared);
      case MAP -> map(path, (MapType) given, (MapType) stored, (MapType) declared);
      case STRUCT -> {
        StructCopier fields =
            new StructCopier(
                path + ".", (StructType) given, (StructType) stored, (StructType) declared);
        yield (from, i, slot) ->
            buffer.setRange(slot, fields.copy(from.getStruct(i)), fields.indexes.length);
      }
      default -> (from, i, slot) -> buffer.setLong(slot, from.getLong(i));
    };
  }

  private Copier decimal(DataType given, DecimalType stored) {
    int scale = stored.scale();
    if (stored.precision() <= RowBuffer.LONG_DIGITS) {
      int givenScale = given instanceof DecimalType decimal ? decimal.scale() : 0;
      long factor = BigInteger.TEN.pow(scale - givenScale).longValueExact();
      return (from, i, slot) -> buffer.setLong(slot, from.getLong(i) * factor);
    }
    boolean isInteger = Widths.isInteger(given);
    return (from, i, slot) -> {
      BigDecimal value = isInteger ? BigDecimal.valueOf(from.getLong(i)) : from.getDecimal(i);
      byte[] unscaled = value.setScale(scale).unscaledValue().toByteArray();
      buffer.setBytes(slot, unscaled, 0, unscaled.length);
    };
  }

  private Copier bytes(String path, DataType declared) {
    Copier plain =
        (from, i, slot) -> {
          Bytes bytes = from.getBytes(i);
          buffer.setBytes(slot, bytes.array(), bytes.offset(), bytes.length());
        };
    if (declared instanceof VarcharType varchar) {
      return ofLength(path, declared, 0, varchar.length(), plain);
    }
    // Spark pads a shorter value for CHAR, which would change it.
    return declared instanceof CharType fixed
        ? ofLength(path, declared, fixed.length(), fixed.length(), plain)
        : plain;
  }

  private static Copier ofLength(String path, DataType type, int least, int most, Copier plain) {
    return (from, index, slot) -> {
      Bytes text = from.getBytes(index);
      int characters = 0;
      for (int i = 0; i < text.length(); i++) {
        characters += (text.array()[text.offset() + i] & 0xC0) == 0x80 ? 0 : 1;
      }
      if (characters < least || characters > most) {
        throw new UnencodableException(
            path, "holds text of length " + characters + " where the table has " + type.sql());
      }
      plain.copy(from, index, slot);
    };
  }

  private Copier array(String path, ArrayType given, ArrayType stored, ArrayType declared) {
    Copier element =
        copier(
            path,
            given.elementType(),
            stored.elementType(),
            declared.elementType(),
            stored.containsNull());
    return (from, index, slot) -> {
      Values elements = from.getArray(index);
      buffer.setRange(
          slot, copyAll(element, elements, buffer.reserve(elements.size())), elements.size());
    };
  }

  private Copier map(String path, MapType given, MapType stored, MapType declared) {
    Copier key = copier(path, given.keyType(), stored.keyType(), declared.keyType(), false);
    Copier value =
        copier(
            path,
            given.valueType(),
            stored.valueType(),
            declared.valueType(),
            stored.valueContainsNull());
    return (from, index, slot) -> {
      Values keys = from.getMapKeys(index);
      int size = keys.size();
      int first = copyAll(key, keys, buffer.reserve(2 * size));
      copyAll(value, from.getMapValues(index), first + size);
      buffer.setRange(slot, first, size);
    };
  }

  private static int copyAll(Copier copier, Values elements, int first)
      throws UnencodableException {
    for (int i = 0; i < elements.size(); i++) {
      copier.copy(elements, i, first + i);
    }
    return first;
  }

  private final class StructCopier {
    private final int[] indexes;
    private final Copier[] copiers;

    StructCopier(String prefix, StructType given, StructType stored, StructType declared) {
      StructField[] fields = stored.fields();
      indexes =
          Arrays.stream(fields).mapToInt(field -> Fields.indexOf(given, field.name())).toArray();
      copiers = new Copier[fields.length];
      for (int i = 0; i < fields.length; i++) {
        StructField field = fields[i];
        copiers[i] =
            indexes[i] < 0
                ? (from, index, slot) -> {}
                : copier(
                    prefix + field.name(),
                    given.fields()[indexes[i]].dataType(),
                    field.dataType(),
                    declaredType(field, declared),
                    field.nullable());
      }
    }

    int copy(Values from) throws UnencodableException {
      int first = buffer.reserve(copiers.length);
      for (int i = 0; i < copiers.length; i++) {
        copiers[i].copy(from, indexes[i], first + i);
      }
      return first;
    }
  }

  private static DataType declaredType(StructField field, StructType declared) {
    return field.metadata().contains(DECLARED_TYPE)
        ? DataType.fromDDL(field.metadata().getString(DECLARED_TYPE))
        : Fields.find(declared, field.name()).orElse(field).dataType();
  }
}
