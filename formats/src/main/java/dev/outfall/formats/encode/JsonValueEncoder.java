package dev.outfall.formats.encode;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Values;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Encodes one value of any type as JSON, which is how a flat destination keeps a nested one. */
public final class JsonValueEncoder {
  private final JsonBuffer buffer = new JsonBuffer();
  private final Utf8Check utf8;
  private final JsonWriter writer;

  /**
   * Makes the encoder of one column.
   *
   * @param column the name to give in messages
   */
  public JsonValueEncoder(String column, DataType type) {
    utf8 = new Utf8Check(Selection.all(new StructType().add(column, type)));
    writer = JsonWriter.of(type)::write;
  }

  /** Returns the value, which may be null, as UTF-8 that is good until the next call. */
  public Bytes encode(Values values, int index) throws UnencodableException {
    utf8.check(0, values, index);
    return buffer.fill(writer, values, index);
  }
}
