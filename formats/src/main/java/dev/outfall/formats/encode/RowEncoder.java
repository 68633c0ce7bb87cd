package dev.outfall.formats.encode;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Values;

/** Turns a row into one record of UTF-8 text. */
public interface RowEncoder {
  /** Returns the record, with no line break after it. It is good until the next call. */
  Bytes encode(Values row) throws UnencodableException;
}
