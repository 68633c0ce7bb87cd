package dev.outfall.connector.memory;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.api.sink.Redirectable;
import dev.outfall.api.sink.Redirection;
import dev.outfall.api.sink.Scratch;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import java.util.List;
import java.util.Map;

/** The {@code memory} sink. */
public final class MemoryConnector implements SinkConnector, Redirectable {
  private static final Option<Long> MAX_ROWS =
      Option.of(
              "max_rows",
              ValueType.wholeNumberFrom(1),
              "How many rows the table keeps. Beyond that, the oldest are dropped.")
          .orElse("100000");

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public String summary() {
    return "Keeps the newest rows in the pipeline's storage, for 'outfall sql' to query.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(MAX_ROWS);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(
        Mode.APPEND, Guarantee.EXACTLY_ONCE,
        Mode.UPSERT, Guarantee.EXACTLY_ONCE,
        Mode.OVERWRITE, Guarantee.EXACTLY_ONCE,
        Mode.DEBEZIUM, Guarantee.EXACTLY_ONCE);
  }

  @Override
  public Mode defaultMode(OutputMode output) {
    return output == OutputMode.COMPLETE ? Mode.OVERWRITE : Mode.APPEND;
  }

  @Override
  public Sink create(SinkContext context) {
    return new MemorySink(
        context.firstName(),
        context.home(),
        context.columns(),
        context.options().get(MAX_ROWS),
        context.mode(),
        context.key(),
        false);
  }

  /** The table is in the storage, and so goes wherever that does. */
  @Override
  public Redirection redirect(SinkContext context, Scratch scratch) {
    return Redirection.local(Map.of());
  }
}
