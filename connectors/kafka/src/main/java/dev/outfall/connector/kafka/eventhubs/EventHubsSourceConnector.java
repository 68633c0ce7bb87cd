package dev.outfall.connector.kafka.eventhubs;

import dev.outfall.api.option.Option;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.connector.kafka.source.KafkaSource;
import dev.outfall.connector.kafka.source.KafkaSourceConnector;
import dev.outfall.connector.kafka.source.ReadOptions;
import java.util.List;
import java.util.Set;

/** Declares the {@code eventhubs} source. */
public final class EventHubsSourceConnector implements SourceConnector {
  @Override
  public String name() {
    return "eventhubs";
  }

  @Override
  public String summary() {
    return "Reads an Azure event hub through its Kafka endpoint. Not run against the service.";
  }

  @Override
  public List<Option<?>> options() {
    return EventHubsOptions.with(ReadOptions.ALL);
  }

  @Override
  public Set<Mode> modes() {
    return new KafkaSourceConnector().modes();
  }

  @Override
  public Source create(SourceContext context) {
    EventHub hub = EventHub.of(context);
    return KafkaSource.of(context, hub.cluster(), List.of(hub.name()));
  }
}
