package dev.outfall.connector.jdbc;

import dev.outfall.api.sink.RowsRefusedException;
import java.sql.SQLException;

/** Writes an overwrite's rows into the table that its transaction has emptied. */
interface Refill extends TableWriter {
  /**
   * Checks what can be judged only once all the rows are there.
   *
   * @throws RowsRefusedException after emptying the table again; a write now refuses the bad row
   */
  default void check() throws SQLException, RowsRefusedException {}
}
