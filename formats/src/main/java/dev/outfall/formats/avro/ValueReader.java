package dev.outfall.formats.avro;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.decode.BadValueException;

/** Reads one value of a writer's type into one column, field or element. */
@FunctionalInterface
interface ValueReader {
  void read(AvroInput in, RowBuilder row, int index) throws BadValueException;

  /** Returns a reader for a type that cannot be read, which is no fault until a value has it. */
  static ValueReader failing(BadValueException problem) {
    return (in, row, index) -> {
      throw problem;
    };
  }
}
