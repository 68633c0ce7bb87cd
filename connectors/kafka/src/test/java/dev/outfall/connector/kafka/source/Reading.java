package dev.outfall.connector.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.LiveFeed;
import dev.outfall.api.source.LiveSource;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.connector.kafka.client.Cluster;
import dev.outfall.connector.kafka.client.KafkaOptions;
import dev.outfall.connector.kafka.client.Service;
import dev.outfall.testkit.TestPipeline;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.types.StructType;

/** Drives a source of one text column as the engine does, without Spark's jobs. */
final class Reading implements SourceConnector {
  final List<String> warnings = new CopyOnWriteArrayList<>();

  private final String topic;
  private final Service service;
  private LiveSource source;
  private StructType columns;

  Reading(Path folder, String topic, String options, Service service) throws Exception {
    this.topic = topic;
    this.service = service;
    String sql =
        """
        CREATE SOURCE s (v STRING) WITH (connector = 'probe', format = 'text', brokers = '%s', topic = '%s' %s);
        CREATE SINK out FROM s WITH (connector = 'memory')
        """
            .formatted(TestTopic.brokers(), topic, options.isEmpty() ? "" : ", " + options);
    assertThat(new TestPipeline(folder).with(this).sql(sql).problems()).isEmpty();
  }

  @Override
  public String name() {
    return "probe";
  }

  @Override
  public String summary() {
    return "";
  }

  @Override
  public List<Option<?>> options() {
    return new KafkaSourceConnector().options();
  }

  @Override
  public Source create(SourceContext context) {

    Cluster cluster =
        Cluster.of(context, service, context.options().get(KafkaOptions.BROKERS), Map.of());
    columns = context.declaredColumns().orElseThrow();
    source = (LiveSource) KafkaSource.of(context, cluster, List.of(topic));
    return source;
  }

  LiveFeed once() throws Exception {
    return source.open(new Given(columns, false, warnings));
  }

  LiveFeed continuous() throws Exception {
    return source.open(new Given(columns, true, warnings));
  }

  /** Returns the values of each batch that a feed has after a position. */
  static List<List<String>> batches(Feed feed, String start) throws Exception {
    List<List<String>> batches = new ArrayList<>();
    String from = start;
    for (Optional<String> to = feed.advance(from); to.isPresent(); to = feed.advance(from)) {
      batches.add(values(feed.read(from, to.get())));
      from = to.get();
    }
    return batches;
  }

  static List<String> values(Slice slice) throws Exception {
    List<String> values = new ArrayList<>();
    for (Split split : ((Slice.Splits) slice).splits()) {
      try (SplitReader reader = SerializationUtils.clone(split).open(warning -> {})) {
        for (String value; (value = next(reader)) != null; ) {
          values.add(value);
        }
      }
    }
    return values;
  }

  /** Returns the next row's one value, or null at the end. */
  static String next(SplitReader reader) throws Exception {
    String[] value = new String[1];
    RowBuilder row =
        (RowBuilder)
            Proxy.newProxyInstance(
                RowBuilder.class.getClassLoader(),
                new Class<?>[] {RowBuilder.class},
                (proxy, setter, arguments) -> value[0] = (String) arguments[1]);
    return reader.next(row) ? value[0] : null;
  }

  /** Returns the message and the hint of the refusal that an action ends in. */
  static String refusal(Callable<?> action) {
    try {
      return "no refusal, but " + action.call();
    } catch (RefusedException e) {
      return e.getMessage() + "; " + e.hint().orElse("");
    } catch (Exception e) {
      throw new AssertionError("not a refusal", e);
    }
  }

  private record Given(StructType columns, boolean continuous, List<String> warnings)
      implements FeedContext {
    @Override
    public Location state() {
      throw new AssertionError("a position says everything");
    }

    @Override
    public void warn(String message) {
      warnings.add(message);
    }
  }
}
