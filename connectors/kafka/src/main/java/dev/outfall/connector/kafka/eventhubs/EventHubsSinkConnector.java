package dev.outfall.connector.kafka.eventhubs;

import dev.outfall.api.option.Option;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.connector.kafka.sink.KafkaSinkConnector;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Declares the {@code eventhubs} sink. */
public final class EventHubsSinkConnector implements SinkConnector {
  @Override
  public String name() {
    return "eventhubs";
  }

  @Override
  public String summary() {
    return "Sends records to an Azure event hub: at-least-once unless the tier has transactions."
        + " Not run against the service.";
  }

  @Override
  public List<Option<?>> options() {
    return EventHubsOptions.with(KafkaSinkConnector.SHARED_OPTIONS);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return new KafkaSinkConnector().modes();
  }

  @Override
  public Sink create(SinkContext context) {
    EventHub hub = EventHub.of(context);
    return KafkaSinkConnector.create(context, hub.cluster(), Optional.of(hub.name()));
  }
}
