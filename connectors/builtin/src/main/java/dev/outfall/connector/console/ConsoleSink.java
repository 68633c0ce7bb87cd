package dev.outfall.connector.console;

import dev.outfall.api.row.Kind;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Clearable;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Stager;
import dev.outfall.api.sink.Terms;
import dev.outfall.formats.encode.TextTable;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;

/** Prints one table for each batch. A terminal keeps no receipt, so a crash can repeat a table. */
record ConsoleSink(String name, Sampler sampler, Consumer<String> console)
    implements BatchSink, Clearable {
  private static final Set<Kind> NUMBERS =
      EnumSet.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE, Kind.DECIMAL);

  @Override
  public Terms terms() {
    return Terms.of("the console", Guarantee.AT_LEAST_ONCE);
  }

  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) {
    return Map.of();
  }

  @Override
  public void prepare(FlowId flow) {}

  @Override
  public void clear() {
    // What was printed is not kept anywhere.
  }

  @Override
  public BatchTransaction begin(FlowId flow) {
    return new BatchTransaction() {
      @Override
      public Optional<Receipt> receipt() {
        return Optional.empty();
      }

      @Override
      public Stager stager(long batch) {
        return sampler;
      }

      @Override
      public void commit(Receipt receipt, List<String> staged) throws IOException {
        print(receipt.batch(), staged);
      }
    };
  }

  private void print(long batch, List<String> staged) throws IOException {
    StructField[] columns = sampler.shown().fields();
    TextTable table =
        new TextTable(List.of(sampler.shown().fieldNames()))
            .alignRight(
                IntStream.range(0, columns.length)
                    .filter(i -> NUMBERS.contains(Kind.of(columns[i].dataType())))
                    .toArray());
    long count = 0;
    for (String shard : staged) {
      Sampler.Sample sample = Sampler.Sample.parse(shard);
      sample.firstRows().stream().limit(Math.max(0, sampler.maxRows() - count)).forEach(table::add);
      count += sample.count();
    }
    long hidden = count - sampler.maxRows();
    String title = TextTable.escape(name) + ", batch " + batch + ": " + rows(count) + "\n";
    String footer = hidden > 0 ? rows(hidden) + " not shown; raise num_rows to see more" : "";
    console.accept((title + table.framed() + footer).stripTrailing());
  }

  private static String rows(long count) {
    return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "row" : "rows");
  }
}
