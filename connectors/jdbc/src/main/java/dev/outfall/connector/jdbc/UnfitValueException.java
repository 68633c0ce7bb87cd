package dev.outfall.connector.jdbc;

import dev.outfall.api.source.BadRowException;
import dev.outfall.formats.decode.BadValueException;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** A stored value that the wanted type cannot hold exactly. */
final class UnfitValueException extends Exception {
  UnfitValueException(String problem) {
    super(problem, null, false, false);
  }

  UnfitValueException(Object value, DataType type) {
    this(value + " does not fit " + type.sql());
  }

  UnfitValueException(BadValueException fault) {
    this(fault.reason());
  }

  /** Reports the value, in the row that a scan found at this place, counted from 1. */
  BadRowException inRow(StructField column, long number) {
    return inRow(column, "", "row " + number);
  }

  BadRowException inRow(StructField column, String record, String position) {
    return new BadRowException(
        "column '" + column.name() + "': " + getMessage(), record, position, null);
  }
}
