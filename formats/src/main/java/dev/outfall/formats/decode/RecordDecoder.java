package dev.outfall.formats.decode;

import dev.outfall.api.row.RowBuilder;

/** Turns the text of one whole record into a row. It is for use on one thread. */
@FunctionalInterface
public interface RecordDecoder {
  /** The workaround for any value that its column's type cannot hold. */
  String AS_STRING = "declare the column as STRING, and convert it in the query with try_cast";

  void decode(String text, RowBuilder row) throws BadValueException;

  /** Follows the last record, to warn of what only all of them together show. */
  default void finish() {}
}
