package dev.outfall.engine.plan;

import dev.outfall.api.connector.Connector;
import dev.outfall.api.option.Option;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.source.SourceConnector;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The connectors that a pipeline can name. */
public record Connectors(List<SourceConnector> sources, List<SinkConnector> sinks) {
  /** Finds the connectors on the class path, and sorts them by name. */
  public static Connectors load() {
    return new Connectors(load(SourceConnector.class), load(SinkConnector.class));
  }

  private static <C extends Connector> List<C> load(Class<C> type) {
    return ServiceLoader.load(type).stream()
        .map(ServiceLoader.Provider::get)
        .sorted(Comparator.comparing(Connector::name))
        .toList();
  }

  /** Returns every option that a source or sink with this connector takes. */
  public static List<Option<?>> allOptions(Connector connector) {
    List<Option<?>> common =
        connector instanceof SinkConnector ? CommonOptions.OF_SINKS : CommonOptions.OF_SOURCES;
    return Stream.concat(common.stream(), connector.options().stream()).toList();
  }
}
