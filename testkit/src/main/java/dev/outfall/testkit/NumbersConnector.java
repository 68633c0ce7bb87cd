package dev.outfall.testkit;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The {@code numbers} source of a {@link TestPipeline}: one column, {@code id BIGINT}, from 0 up to
 * {@code rows}. Raising {@code rows} between runs is new input. {@code batch} and {@code shard}
 * give the rows of a batch and of a shard; a batch has at most two shards.
 */
final class NumbersConnector implements SourceConnector {
  private static final Option<Long> ROWS =
      Option.of("rows", ValueType.wholeNumberFrom(0), "How many there are.").required();
  private static final Option<Long> BATCH =
      Option.of("batch", ValueType.wholeNumberFrom(1), "Rows in a batch.").orElse("1000000");
  private static final Option<Long> SHARD =
      Option.of("shard", ValueType.wholeNumberFrom(1), "Rows in a split.").orElse("1000000");

  private final String name;

  NumbersConnector(String name) {
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String summary() {
    return "Counts from 0, for tests.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(ROWS, BATCH, SHARD);
  }

  @Override
  public Source create(SourceContext context) {
    return new Numbers(
        context.options().get(ROWS), context.options().get(BATCH), context.options().get(SHARD));
  }

  private record Numbers(long rows, long batch, long shard) implements Source, Feed {
    @Override
    public String identity() {
      return "from 0";
    }

    @Override
    public StructType inferColumns() {
      return StructType.fromDDL("id BIGINT");
    }

    @Override
    public Feed open(FeedContext context) {
      return this;
    }

    @Override
    public Optional<String> advance(@Nullable String from) {
      return Optional.of(Math.min(rows, number(from) + batch))
          .filter(to -> to > number(from))
          .map(String::valueOf);
    }

    @Override
    public Slice read(@Nullable String from, String to) {
      return new Slice.Splits(
          LongStream.iterate(number(from), start -> start < number(to), start -> start + shard)
              .mapToObj(start -> new Range(start, Math.min(number(to), start + shard)))
              .toList());
    }

    private static long number(@Nullable String position) {
      return position == null ? 0 : Long.parseLong(position);
    }
  }

  private record Range(long start, long end) implements Split {
    /** Claims to be large, so that the engine gives it a task, and thus a shard, of its own. */
    @Override
    public long size() {
      return 1 << 30;
    }

    @Override
    public SplitReader open(Consumer<String> warnings) {
      return new SplitReader() {
        private long next = start;

        @Override
        public boolean next(RowBuilder row) {
          row.setLong(0, next);
          return next++ < end;
        }

        @Override
        public void close() {}
      };
    }
  }
}
