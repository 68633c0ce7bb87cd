package dev.outfall.connector.jdbc;

import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import java.io.IOException;
import java.sql.SQLException;

/** Appends, and takes single rows out again. A shard with deletes reads the table once. */
final class RetractingSink extends TableSink implements ShardSink {
  RetractingSink(TableSink appending) {
    super(appending);
  }

  @Override
  public ShardTransaction begin(FlowId flow, int lane) throws SQLException, IOException {
    return new RetractingTransaction(lock(flow, lane));
  }
}
