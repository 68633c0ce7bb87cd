package dev.outfall.api.source;

import org.apache.spark.sql.types.StructType;

/**
 * The input of a source with inferred columns has more of them. The engine abandons the batch,
 * plans the pipeline again with the grown columns, and reads it anew.
 */
public final class NewColumnsException extends RuntimeException {
  private final StructType columns;

  /**
   * Asks for more columns.
   *
   * @param where the input that has them, such as a file's path
   * @param columns the known columns in their order, with the new columns or struct fields added
   */
  public NewColumnsException(String where, StructType columns) {
    super(where);
    this.columns = columns;
  }

  public StructType columns() {
    return columns;
  }
}
