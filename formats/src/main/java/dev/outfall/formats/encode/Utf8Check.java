package dev.outfall.formats.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Finds a STRING that is not UTF-8, at any depth, before any of its row is written. Spark lets such
 * bytes through, and one of them makes a whole file unreadable to a strict reader.
 */
public final class Utf8Check {
  private interface Test {
    boolean passes(Values values, int index);
  }

  private static final Test NO_TEXT = (values, index) -> true;

  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer discarded = CharBuffer.allocate(256);
  private final StructField[] columns;
  private final int[] indexes;
  private final Test[] tests;

  public Utf8Check(Selection selection) {
    columns = selection.columns().fields();
    indexes = selection.indexes();
    tests = tests(columns);
  }

  /** Checks the chosen columns of a row. */
  public void check(Values row) throws UnencodableException {
    for (int i = 0; i < tests.length; i++) {
      check(i, row, indexes[i]);
    }
  }

  /** Checks one value that has the type of a chosen column. */
  void check(int column, Values values, int index) throws UnencodableException {
    if (!passes(tests[column], values, index)) {
      throw new UnencodableException(
          columns[column].name(),
          "holds text that is not UTF-8; cast it to BINARY, or mend it with make_valid_utf8");
    }
  }

  private Test[] tests(StructField[] fields) {
    return Arrays.stream(fields).map(field -> test(field.dataType())).toArray(Test[]::new);
  }

  private Test test(DataType type) {
    return switch (Kind.of(type)) {
      case STRING -> (values, index) -> isUtf8(values.getBytes(index));
      case ARRAY -> {
        Test element = test(((ArrayType) type).elementType());
        yield (values, index) -> allPass(element, values.getArray(index));
      }
      case MAP -> {
        Test key = test(((MapType) type).keyType());
        Test value = test(((MapType) type).valueType());
        yield (values, index) ->
            allPass(key, values.getMapKeys(index)) && allPass(value, values.getMapValues(index));
      }
      case STRUCT -> {
        Test[] fields = tests(((StructType) type).fields());
        yield (values, index) -> {
          Values struct = values.getStruct(index);
          for (int i = 0; i < fields.length; i++) {
            if (!passes(fields[i], struct, i)) {
              return false;
            }
          }
          return true;
        };
      }
      default -> NO_TEXT;
    };
  }

  private static boolean passes(Test test, Values values, int index) {
    return test == NO_TEXT || values.isNull(index) || test.passes(values, index);
  }

  private static boolean allPass(Test test, Values elements) {
    for (int i = 0; test != NO_TEXT && i < elements.size(); i++) {
      if (!passes(test, elements, i)) {
        return false;
      }
    }
    return true;
  }

  private boolean isUtf8(Bytes text) {
    byte[] array = text.array();
    int end = text.offset() + text.length();
    for (int i = text.offset(); i < end; i++) {
      if (array[i] < 0) {
        return decodes(ByteBuffer.wrap(array, i, end - i));
      }
    }
    return true;
  }

  private boolean decodes(ByteBuffer bytes) {
    decoder.reset();
    CoderResult result;
    do {
      result = decoder.decode(bytes, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
