package example.bundles;

import dev.outfall.api.sink.Guarantee;
import java.util.List;
import java.util.Map;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.option.Option;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.option.ValueType;
/** Declares the sink's name, options and modes. */
public final class BundlesConnector implements SinkConnector {
  private static final Option<String> PATH = Option.of("path", ValueType.TEXT, "The folder of the bundles.").required();

  @Override public String name() { return "bundles"; }

  @Override public String summary() { return "Writes each batch as one file of JSON Lines, with its receipt on the first."; }

  @Override public List<Option<?>> options() { return List.of(PATH); }

  @Override public Map<Mode, Guarantee> modes() { return Map.of(Mode.APPEND, Guarantee.EXACTLY_ONCE); }

  @Override public Sink create(SinkContext context) {
    return new BundleSink(context.locate(context.options().get(PATH)), context.columns());
  }
}
