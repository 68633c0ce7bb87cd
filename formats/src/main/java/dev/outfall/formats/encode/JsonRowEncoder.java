package dev.outfall.formats.encode;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Values;

/** Encodes a row as a JSON object on one line, with its nulls written out. */
public final class JsonRowEncoder implements RowEncoder {
  private final JsonBuffer buffer = new JsonBuffer();
  private final Utf8Check utf8;
  private final JsonWriter object;

  public JsonRowEncoder(Selection columns) {
    JsonWriter.Fields fields = new JsonWriter.Fields(columns);
    utf8 = new Utf8Check(columns);
    object = (json, row, unused) -> fields.write(json, row);
  }

  @Override
  public Bytes encode(Values row) throws UnencodableException {
    utf8.check(row);
    return buffer.fill(object, row, 0);
  }
}
