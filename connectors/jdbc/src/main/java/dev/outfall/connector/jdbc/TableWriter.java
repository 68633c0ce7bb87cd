package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardTransaction;
import java.io.IOException;
import java.sql.SQLException;

/** Does {@link ShardTransaction#write}, any number of times in one transaction. */
interface TableWriter {
  String ROW_DROPPED = "a trigger on the table dropped the row";
  String DELETE_DROPPED = "a trigger on the table kept the row from being deleted";

  void write(Rows rows) throws SQLException, IOException, RowsRefusedException;
}
