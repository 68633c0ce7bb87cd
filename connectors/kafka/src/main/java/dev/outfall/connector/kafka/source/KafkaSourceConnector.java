package dev.outfall.connector.kafka.source;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.connector.kafka.client.Cluster;
import dev.outfall.connector.kafka.client.KafkaOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Declares the {@code kafka} source. */
public final class KafkaSourceConnector implements SourceConnector {
  private static final Option<List<String>> TOPICS =
      KafkaOptions.topic(
              ValueType.of("", KafkaSourceConnector::split)
                  .where(
                      "one or more topics with commas between, each " + KafkaOptions.TOPIC_RULE,
                      names -> names.stream().allMatch(KafkaOptions::isTopicName)),
              "The topic, or several with commas between.")
          .required();

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public String summary() {
    return "Reads each committed record of Kafka topics once.";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.concat(
            Stream.of(KafkaOptions.BROKERS, TOPICS, KafkaOptions.CLIENT), ReadOptions.ALL.stream())
        .toList();
  }

  @Override
  public Set<Mode> modes() {
    return Set.of(Mode.APPEND, Mode.DEBEZIUM);
  }

  @Override
  public Source create(SourceContext context) {
    return KafkaSource.of(context, Cluster.of(context), context.options().get(TOPICS));
  }

  private static List<String> split(String text) {
    return Arrays.stream(text.split(",", -1)).map(String::strip).toList();
  }
}
