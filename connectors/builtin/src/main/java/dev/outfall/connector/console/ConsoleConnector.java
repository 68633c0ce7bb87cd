package dev.outfall.connector.console;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import java.util.List;
import java.util.Map;

/** The {@code console} sink. */
public final class ConsoleConnector implements SinkConnector {
  private static final Option<Long> NUM_ROWS =
      Option.of("num_rows", ValueType.wholeNumberFrom(0), "How many rows of each batch to show.")
          .alias("numRows")
          .orElse("20");

  private static final Option<Long> TRUNCATE =
      Option.of(
              "truncate",
              ValueType.of(
                      "true, false or a number of characters",
                      ValueType.wholeNumberFrom(0).parser())
                  .alias("true", 20L)
                  .alias("false", 0L),
              "The width at which a value is cut off: `true` is 20 characters, and `false` or 0"
                  + " shows whole values.")
          .orElse("true");

  @Override
  public String name() {
    return "console";
  }

  @Override
  public String summary() {
    return "Prints the first rows of each batch as a table.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(NUM_ROWS, TRUNCATE);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(
        Mode.APPEND, Guarantee.AT_LEAST_ONCE,
        Mode.UPSERT, Guarantee.AT_LEAST_ONCE,
        Mode.OVERWRITE, Guarantee.AT_LEAST_ONCE,
        Mode.DEBEZIUM, Guarantee.AT_LEAST_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    Sampler sampler =
        new Sampler(
            context.columns(),
            context.mode() == Mode.UPSERT ? context.key() : List.of(),
            context.options().get(NUM_ROWS),
            context.options().get(TRUNCATE));
    return new ConsoleSink(context.name(), sampler, context.console());
  }
}
