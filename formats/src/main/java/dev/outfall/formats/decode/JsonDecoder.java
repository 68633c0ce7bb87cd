package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import dev.outfall.api.row.RowBuilder;
import java.io.IOException;

/** Reads one JSON value. */
@FunctionalInterface
interface JsonDecoder {
  /** Sets the value at whose first token a parser stands, and leaves the parser at its last. */
  void decode(JsonParser json, RowBuilder row, int index) throws IOException, BadValueException;
}
