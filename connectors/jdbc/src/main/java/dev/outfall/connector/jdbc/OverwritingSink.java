package dev.outfall.connector.jdbc;

import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.Stager;
import dev.outfall.api.sink.Terms;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a table's rows in one transaction, which is also where the shards are staged: no reader
 * sees them there, and an attempt that dies leaves nothing behind. Staging tables could be filled
 * in parallel, but moving their rows on is one connection's work again, and writes them twice.
 */
final class OverwritingSink extends TableSink implements BatchSink {
  OverwritingSink(Dialect dialect, TableName name, RowShape shape) {
    super(dialect, name, shape);
  }

  /** One lane keeps the stager on the driver, where its transaction is. */
  @Override
  public Terms terms() {
    return super.terms().withLanes(1);
  }

  @Override
  public BatchTransaction begin(FlowId flow) throws SQLException, IOException {
    return new Replacement(lock(flow, 0));
  }

  private static final class Replacement implements BatchTransaction {
    private final LaneTransaction lane;
    private @Nullable Refill refill;

    Replacement(LaneTransaction lane) {
      this.lane = lane;
    }

    @Override
    public Optional<Receipt> receipt() {
      return lane.receipt();
    }

    @Override
    public Stager stager(long batch) {
      return (shard, rows) -> {
        refill().write(rows);
        return "";
      };
    }

    @Override
    public void commit(Receipt next, List<String> staged)
        throws SQLException, RowsRefusedException {
      refill().check();
      lane.commit(next);
    }

    @Override
    public void close() throws SQLException {
      lane.close();
    }

    private Refill refill() throws SQLException {
      if (refill == null) {
        refill = lane.table().refill(lane.shape());
      }
      return refill;
    }
  }
}
