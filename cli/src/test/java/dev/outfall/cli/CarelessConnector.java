package dev.outfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Redirectable;
import dev.outfall.api.sink.Redirection;
import dev.outfall.api.sink.Scratch;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.sink.Terms;
import dev.outfall.api.source.Slice;
import dev.outfall.testkit.SharedSpark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Encoders;

/**
 * A sink of one BIGINT column that claims to be exactly-once, but saves its rows and its receipt in
 * two steps. It is right unless it is killed between them.
 */
public final class CarelessConnector implements SinkConnector, Redirectable {
  private static final Option<String> PATH =
      Option.of("path", ValueType.TEXT, "A folder.").required();
  private static final Option<String> FIRST =
      Option.of("first", ValueType.oneOf(List.of("rows", "receipt")), "What a commit saves.")
          .required();

  @Override
  public String name() {
    return "careless";
  }

  @Override
  public String summary() {
    return "Loses or repeats rows.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(PATH, FIRST);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(Mode.APPEND, Guarantee.EXACTLY_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    return new Careless(
        context.locate(context.options().get(PATH)), context.options().get(FIRST).equals("rows"));
  }

  @Override
  public Redirection redirect(SinkContext context, Scratch scratch) {
    return Redirection.local(Map.of(PATH, scratch.folder().toString()));
  }

  private record Careless(Location folder, boolean rowsFirst) implements ShardSink, ReadBack {
    @Override
    public Terms terms() {
      return Terms.of(folder.label(), Guarantee.EXACTLY_ONCE).withLanes(1);
    }

    @Override
    public Map<Integer, Receipt> receipts(FlowId flow) throws IOException {
      List<Long> parts = read("receipt");
      return parts.isEmpty()
          ? Map.of()
          : Map.of(
              0, new Receipt(parts.get(0), parts.get(1), parts.get(2).intValue(), parts.get(3)));
    }

    @Override
    public void prepare(FlowId flow) {}

    @Override
    public Slice readBack() throws IOException {
      return new Slice.Frame(
          SharedSpark.session().createDataset(read("rows"), Encoders.LONG()).toDF("id"));
    }

    @Override
    public ShardTransaction begin(FlowId flow, int lane) throws IOException {
      Optional<Receipt> found = Optional.ofNullable(receipts(flow).get(0));
      List<Long> ids = new ArrayList<>(read("rows"));
      List<Long> next = new ArrayList<>();
      return new ShardTransaction() {
        @Override
        public Optional<Receipt> receipt() {
          return found;
        }

        @Override
        public void write(Rows rows) throws IOException {
          while (rows.next()) {
            ids.add(rows.row().getLong(0));
          }
        }

        @Override
        public void commit(Receipt receipt) throws IOException {
          next.addAll(
              List.of(
                  receipt.generation(),
                  receipt.batch(),
                  (long) receipt.shard(),
                  receipt.manifest()));
          save(rowsFirst ? "rows" : "receipt", rowsFirst ? ids : next);
        }

        @Override
        public void close() throws IOException {
          if (!next.isEmpty()) {
            save(rowsFirst ? "receipt" : "rows", rowsFirst ? next : ids);
          }
        }
      };
    }

    private void save(String name, List<Long> numbers) throws IOException {
      folder
          .resolve(name)
          .replace(
              numbers.stream()
                  .map(String::valueOf)
                  .collect(Collectors.joining("\n"))
                  .getBytes(UTF_8));
    }

    private List<Long> read(String name) throws IOException {
      Location file = folder.resolve(name);
      return file.exists()
          ? new String(file.readAll(), UTF_8).lines().map(Long::valueOf).toList()
          : List.of();
    }
  }
}
