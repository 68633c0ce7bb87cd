package dev.outfall.engine.plan;

import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.table.TableFormat;
import dev.outfall.api.table.TableLayout;
import java.util.List;
import java.util.Map;

/**
 * Presents one of the pipeline's own tables as a sink, so that its rows are sealed and delivered
 * like any others.
 */
record TableConnector(TableFormat format, Location root, TableLayout layout)
    implements SinkConnector {
  @Override
  public String name() {
    return "table";
  }

  @Override
  public String summary() {
    return "Writes to a table in the pipeline's storage.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of();
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(Mode.APPEND, Guarantee.EXACTLY_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    return format.writer(root, layout, context);
  }
}
