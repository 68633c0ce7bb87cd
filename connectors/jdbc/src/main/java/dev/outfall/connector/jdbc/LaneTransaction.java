package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardTransaction;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;

/** Rows and their receipt, on their way into a table whose lane is held. */
record LaneTransaction(
    OpenTable table, RowShape shape, FlowId flow, int lane, Optional<Receipt> receipt)
    implements ShardTransaction {
  @Override
  public void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    table.writer(shape).write(rows);
  }

  @Override
  public void commit(Receipt next) throws SQLException {
    table.receipts().replace(flow, lane, receipt, next);
    table.commit();
  }

  @Override
  public void close() throws SQLException {
    table.close();
  }
}
