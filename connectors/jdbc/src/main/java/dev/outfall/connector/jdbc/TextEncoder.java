package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.JsonValueEncoder;
import dev.outfall.formats.encode.UnencodableException;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Writes a STRING, or a nested value's JSON, for a PostgreSQL type whose binary form is text. */
final class TextEncoder implements CopyEncoder {
  private static final byte JSONB_VERSION = 1;
  private static final byte[] ESCAPED_NUL = "\\u0000".getBytes(UTF_8);

  private final String column;
  private final @Nullable JsonValueEncoder nested;
  private final boolean isJsonb;
  private final int longest;

  TextEncoder(String column, DataType input, PostgresType type) {
    this.column = column;
    this.nested = Kind.of(input).isNested() ? new JsonValueEncoder(column, input) : null;
    this.isJsonb = type.base() == PostgresType.Base.JSONB;
    this.longest = type.longestText();
  }

  @Override
  public void encode(Values values, int index, CopyBuffer out) throws UnencodableException {
    Bytes text = nested == null ? values.getBytes(index) : nested.encode(values, index);
    byte[] array = text.array();
    int start = text.offset();
    int length = text.length();
    if (hasNul(array, start, start + length)
        || (isJsonb && hasEscapedNul(array, start, start + length))) {
      throw new UnencodableException(
          column, "holds a NUL character, which PostgreSQL cannot store");
    }
    // The server would cut spaces from the end of such a value, and say nothing.
    if (length > longest && characters(array, start, start + length) > longest) {
      throw new UnencodableException(column, "is too long for varchar(" + longest + ")");
    }
    (isJsonb ? out.field(1 + length).put(JSONB_VERSION) : out.field(length))
        .put(array, start, length);
  }

  private static boolean hasNul(byte[] text, int start, int end) {
    for (int i = start; i < end; i++) {
      if (text[i] == 0) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasEscapedNul(byte[] json, int start, int end) {
    int length = ESCAPED_NUL.length;
    for (int i = start; i + length <= end; i += json[i] == '\\' ? 2 : 1) {
      if (json[i] == '\\' && Arrays.equals(json, i, i + length, ESCAPED_NUL, 0, length)) {
        return true;
      }
    }
    return false;
  }

  private static int characters(byte[] utf8, int start, int end) {
    int count = 0;
    for (int i = start; i < end; i++) {
      if ((utf8[i] & 0xC0) != 0x80) {
        count++;
      }
    }
    return count;
  }
}
