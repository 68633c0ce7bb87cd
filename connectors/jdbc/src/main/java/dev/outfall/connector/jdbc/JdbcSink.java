package dev.outfall.connector.jdbc;

import dev.outfall.api.OutageException;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.api.sink.Terms;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/** Appends to one table. */
record JdbcSink(Dialect dialect, TableName name, StructType columns)
    implements ShardSink, ReadBack {
  @Override
  public Terms terms() {
    return Terms.of("table " + name + " in " + dialect.database(), Guarantee.EXACTLY_ONCE)
        .withLanes(dialect.lanes())
        .withHowToReset(
            "drop the table "
                + name
                + ", or empty it and run: "
                + ReceiptTable.deletion(name.schema(), dialect.receiptKeys(name)));
  }

  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) throws SQLException, IOException {
    return inspect(table -> table.receipts().read(flow), Map.of());
  }

  @Override
  public void prepare(FlowId flow) throws SQLException, IOException {
    if (inspect(table -> changes(table).isEmpty(), false)) {
      return;
    }
    try (OpenTable table = dialect.lockSchema(name)) {
      for (SchemaChange change : changes(table)) {
        change.apply(table.session());
      }
      if (!table.exists()) {
        table.receipts().clear();
      }
      table.session().commit();
    }
  }

  @Override
  public ShardTransaction begin(FlowId flow, int lane) throws SQLException, IOException {
    OpenTable table = dialect.lockLane(name, flow, lane);
    try {
      if (!changes(table).isEmpty()) {
        throw new OutageException(
            "the table " + name + " was changed or dropped during the run", null);
      }
      return new Transaction(
          table, columns, flow, lane, Optional.ofNullable(table.receipts().read(flow).get(lane)));
    } catch (SQLException | RuntimeException e) {
      try (table) {
        throw e;
      }
    }
  }

  @Override
  public Slice readBack() throws SQLException, IOException {
    return new Slice.Splits(inspect(table -> List.of(new WholeTable(this)), List.of()));
  }

  @Override
  public Optional<String> whyIncomplete() throws SQLException, IOException {
    return inspect(table -> table.whyIncomparable(columns), Optional.empty());
  }

  private List<SchemaChange> changes(OpenTable table) throws SQLException {
    return Stream.concat(table.changes(columns).stream(), table.receipts().creation().stream())
        .toList();
  }

  private <T> T inspect(Session.Step<OpenTable, T> question, T ifMissing)
      throws SQLException, IOException {
    Optional<OpenTable> found = dialect.inspect(name);
    if (found.isEmpty()) {
      return ifMissing;
    }
    try (OpenTable table = found.get()) {
      return question.apply(table);
    }
  }

  private record Transaction(
      OpenTable table, StructType columns, FlowId flow, int lane, Optional<Receipt> receipt)
      implements ShardTransaction {
    @Override
    public void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
      table.write(columns, rows);
    }

    @Override
    public void commit(Receipt next) throws SQLException {
      table.receipts().replace(flow, lane, receipt, next);
      table.session().commit();
    }

    @Override
    public void close() throws SQLException {
      table.close();
    }
  }

  /** A table is read by one query, so that its rows are those of one moment. */
  private record WholeTable(JdbcSink sink) implements Split {
    @Override
    public long size() {
      // Sizes serve to pack splits into tasks, and this one has no neighbours.
      return 1;
    }

    @Override
    public SplitReader open(Consumer<String> warnings) throws SQLException, IOException {
      OpenTable table =
          sink.dialect
              .inspect(sink.name)
              .orElseThrow(
                  () ->
                      new OutageException(
                          "cannot find " + sink.terms().target() + " any more", null));
      return table.session().handTo(session -> table.read(sink.columns));
    }
  }
}
