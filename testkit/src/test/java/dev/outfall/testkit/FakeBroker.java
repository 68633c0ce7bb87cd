package dev.outfall.testkit;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.sink.Terms;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * A sink that commits as a transactional broker does, in memory: beginning fences every earlier
 * transaction of the lane instead of waiting for it, and a bad record costs the whole transaction.
 * It shows that such a commit fits the interface; it is no test of a real broker.
 */
final class FakeBroker implements SinkConnector {
  private static final Option<String> TOPIC =
      Option.of("topic", ValueType.TEXT, "Where records go.").required();
  private static final Map<String, Topic> TOPICS = new ConcurrentHashMap<>();

  static final class Topic {
    final List<Map<String, Object>> records = new ArrayList<>();
    final Map<FlowId, Map<Integer, Receipt>> markers = new HashMap<>();
    final Map<String, Integer> epochs = new HashMap<>();
    volatile boolean down;
  }

  static Topic topic(String name) {
    return TOPICS.computeIfAbsent(name, unused -> new Topic());
  }

  @Override
  public String name() {
    return "broker";
  }

  @Override
  public String summary() {
    return "A stand-in.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(TOPIC);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(Mode.APPEND, Guarantee.EXACTLY_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    return new Producer(context.options().get(TOPIC), context.columns());
  }

  private record Producer(String name, StructType columns) implements ShardSink {
    @Override
    public Terms terms() {
      return Terms.of("topic " + name, Guarantee.EXACTLY_ONCE);
    }

    @Override
    public Map<Integer, Receipt> receipts(FlowId flow) throws IOException {
      Topic topic = topic(name);
      if (topic.down) {
        throw new IOException("the broker is down");
      }
      synchronized (topic) {
        return Map.copyOf(topic.markers.getOrDefault(flow, Map.of()));
      }
    }

    @Override
    public void prepare(FlowId flow) {}

    @Override
    public ShardTransaction begin(FlowId flow, int lane) throws IOException {
      Topic topic = topic(name);
      String transactionalId = flow.key() + "." + lane;
      int epoch;
      synchronized (topic) {
        epoch = topic.epochs.merge(transactionalId, 1, Integer::sum);
      }
      Optional<Receipt> marker = Optional.ofNullable(receipts(flow).get(lane));
      List<Map<String, Object>> sent = new ArrayList<>();
      return new ShardTransaction() {
        @Override
        public Optional<Receipt> receipt() {
          return marker;
        }

        @Override
        public void write(Rows rows) throws IOException, RowsRefusedException {
          while (rows.next()) {
            Map<String, Object> record = struct(columns, rows.row());
            if ("poison".equals(record.get("name"))) {
              throw RowsRefusedException.abortedBy(rows.ordinal(), "the broker refuses this name");
            }
            sent.add(record);
          }
        }

        @Override
        public void commit(Receipt receipt) throws IOException {
          synchronized (topic) {
            if (topic.epochs.get(transactionalId) != epoch) {
              throw new IOException("fenced");
            }
            topic.records.addAll(sent);
            topic.markers.computeIfAbsent(flow, unused -> new HashMap<>()).put(lane, receipt);
          }
        }

        @Override
        public void close() {}
      };
    }
  }

  private static Map<String, Object> struct(StructType type, Values values) {
    Map<String, Object> fields = new HashMap<>();
    for (int i = 0; i < type.size(); i++) {
      fields.put(type.apply(i).name(), value(type.apply(i).dataType(), values, i));
    }
    return fields;
  }

  private static List<Object> list(DataType type, Values values) {
    return IntStream.range(0, values.size()).mapToObj(i -> value(type, values, i)).toList();
  }

  private static Object value(DataType type, Values values, int i) {
    if (values.isNull(i)) {
      return null;
    }
    return switch (Kind.of(type)) {
      case BOOLEAN -> values.getBoolean(i);
      case BYTE, SHORT, INT, LONG -> values.getLong(i);
      case FLOAT -> values.getFloat(i);
      case DOUBLE -> values.getDouble(i);
      case DECIMAL -> values.getDecimal(i);
      case STRING -> values.getString(i);
      case BINARY -> {
        Bytes bytes = values.getBytes(i);
        yield Arrays.copyOfRange(bytes.array(), bytes.offset(), bytes.offset() + bytes.length());
      }
      case DATE -> LocalDate.ofEpochDay(values.getLong(i));
      case TIMESTAMP -> Instant.EPOCH.plus(micros(values.getLong(i)));
      case TIMESTAMP_NTZ -> LocalDate.EPOCH.atStartOfDay().plus(micros(values.getLong(i)));
      case YEAR_MONTH_INTERVAL -> Period.ofMonths((int) values.getLong(i));
      case DAY_TIME_INTERVAL -> micros(values.getLong(i));
      case ARRAY -> list(((ArrayType) type).elementType(), values.getArray(i));
      case STRUCT -> struct((StructType) type, values.getStruct(i));
      case MAP -> {
        Map<Object, Object> map = new HashMap<>();
        Iterator<Object> entries =
            list(((MapType) type).valueType(), values.getMapValues(i)).iterator();
        list(((MapType) type).keyType(), values.getMapKeys(i))
            .forEach(key -> map.put(key, entries.next()));
        yield map;
      }
    };
  }

  private static Duration micros(long amount) {
    return Duration.of(amount, java.time.temporal.ChronoUnit.MICROS);
  }
}
