package dev.outfall.connector.kafka.source;

import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.LiveFeed;
import dev.outfall.api.source.LiveSource;
import dev.outfall.api.source.NewColumnsException;
import dev.outfall.api.source.Rereading;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceContext;
import dev.outfall.connector.kafka.client.Cluster;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** Some topics of a service that speaks Kafka's protocol. */
public final class KafkaSource implements LiveSource, Rereading {
  private final Cluster cluster;
  private final List<String> topics;
  private final StartAt start;
  private final long maxRows;
  private final RowLayout.Rules rules;
  private final StructType columns;

  private KafkaSource(SourceContext context, Cluster cluster, List<String> names) {
    this.cluster = cluster;
    this.topics = names.stream().distinct().sorted().toList();
    this.start = StartOption.read(context, topics);
    this.maxRows = context.options().get(ReadOptions.MAX_ROWS);
    LayoutPlanner planner = new LayoutPlanner(context, topics);
    this.columns = planner.columns();
    this.rules = planner.rules();
  }

  /** Reads the {@link ReadOptions} and the declared columns, and reports what is wrong. */
  public static Source of(SourceContext context, Cluster cluster, List<String> topics) {
    return new KafkaSource(context, cluster, topics);
  }

  /** Leaves out the brokers, which come and go, wherever topic ids tell clusters apart. */
  @Override
  public String identity() {
    String names = String.join(",", topics);
    return cluster.service().describesTopics() ? names : cluster.brokers() + "/" + names;
  }

  @Override
  public boolean reads(String target) {
    return topics.stream().map(cluster::describe).anyMatch(target::equals);
  }

  @Override
  public StructType inferColumns() {
    return columns;
  }

  @Override
  public LiveFeed open(FeedContext context) {
    return new KafkaFeed(
        new LogWatch(cluster, topics, context.continuous()),
        new Splitter(cluster, layout(context.columns())),
        start,
        maxRows,
        context::warn);
  }

  @Override
  public Rereaders rereaders(StructType wanted) {
    RowLayout layout = layout(wanted);
    return warnings -> RecordRows.rereader(layout, warnings);
  }

  private RowLayout layout(StructType wanted) {
    // Columns that were stored before the headers were asked for lack them.
    if (wanted.size() < columns.size()) {
      throw new NewColumnsException("the option '" + ReadOptions.INCLUDE_HEADERS + "'", columns);
    }
    return new RowLayout(wanted, rules);
  }
}
