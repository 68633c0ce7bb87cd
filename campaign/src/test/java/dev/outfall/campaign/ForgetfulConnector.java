package dev.outfall.campaign;

import dev.outfall.api.option.Option;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.sink.Terms;
import dev.outfall.api.source.Slice;
import dev.outfall.connector.jdbc.JdbcConnector;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@code jdbc} sink with its receipts switched off: it never shows the engine one. */
public final class ForgetfulConnector implements SinkConnector {
  static final String NAME = "forgetful";

  private final SinkConnector real = new JdbcConnector();

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String summary() {
    return real.summary();
  }

  @Override
  public List<Option<?>> options() {
    return real.options();
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(Mode.APPEND, Guarantee.AT_LEAST_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    return new Forgetful((ShardSink) real.create(context));
  }

  private record Forgetful(ShardSink real) implements ShardSink, ReadBack {
    @Override
    public Terms terms() {
      // Otherwise the engine would miss the receipts, and refuse to go on.
      return Terms.of(real.terms().target(), Guarantee.AT_LEAST_ONCE)
          .withLanes(real.terms().lanes());
    }

    @Override
    public Map<Integer, Receipt> receipts(FlowId flow) {
      return Map.of();
    }

    @Override
    public void prepare(FlowId flow) throws Exception {
      real.prepare(flow);
    }

    @Override
    public ShardTransaction begin(FlowId flow, int lane) throws Exception {
      return new Blind(real.begin(flow, lane));
    }

    @Override
    public Slice readBack() throws Exception {
      return ((ReadBack) real).readBack();
    }
  }

  private record Blind(ShardTransaction real) implements ShardTransaction {
    @Override
    public Optional<Receipt> receipt() {
      return Optional.empty();
    }

    @Override
    public void write(Rows rows) throws Exception {
      real.write(rows);
    }

    @Override
    public void commit(Receipt receipt) throws Exception {
      real.commit(receipt);
    }

    @Override
    public void close() throws Exception {
      real.close();
    }
  }
}
