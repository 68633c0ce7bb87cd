package dev.outfall.connector.spark;

import dev.outfall.api.RefusedException;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.FrameSink;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Declares the {@code foreach_batch} sink. */
public final class ForeachBatchConnector implements SinkConnector {
  private static final Option<String> CLASS =
      Option.of(
          "class",
          ValueType.TEXT,
          "A public `dev.outfall.api.sink.BatchFunction` on the class path or in `--jars`. Its"
              + " constructor takes nothing, or the `option.*` values as a `Map`.");
  private static final Option<String> SQL =
      Option.of(
              "sql",
              ValueType.TEXT,
              "Statements over the view `batch`, with `;` between them. Each write to a Delta table"
                  + " happens once.")
          .code(SqlText::quote);
  private static final Option<String> OPTIONS =
      Option.of("option.*", ValueType.ANY_TEXT, "A value for the constructor of `class`.")
          .secret(Option.Secrecy.CREDENTIALS_INSIDE);

  @Override
  public String name() {
    return "foreach_batch";
  }

  @Override
  public String summary() {
    return "Gives each batch to SQL statements, exactly once, or to Java code, at least once.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(CLASS, SQL, OPTIONS);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Arrays.stream(Mode.values())
        .collect(Collectors.toMap(mode -> mode, mode -> Guarantee.EXACTLY_ONCE));
  }

  @Override
  public Sink create(SinkContext context) {
    Options options = context.options();
    FrameSink.checkDeletedIsFree(context);
    if (Stream.of(options.find(CLASS), options.find(SQL), context.function())
            .filter(Optional::isPresent)
            .count()
        != 1) {
      throw new RefusedException(
          "it needs either the option 'class' or 'sql'",
          "in Java, a function takes the place of both");
    }
    if (options.isGiven(OPTIONS) && !options.isGiven(CLASS)) {
      context.refuse(OPTIONS, "only a class takes options", "remove it");
    }
    try {
      if (options.isGiven(SQL)) {
        return new SqlBatchSink(
            context.spark(),
            SqlScript.parse(context, options.get(SQL)),
            context.leastGuarantee().orElse(Guarantee.EXACTLY_ONCE));
      }
      return context
          .function()
          .map(FunctionSink::of)
          .orElseGet(() -> FunctionSink.ofClass(options.get(CLASS), options.family(OPTIONS)));
    } catch (RefusedException e) {
      context.refuse(options.isGiven(SQL) ? SQL : CLASS, e.getMessage(), e.hint().orElse(null));
      return FunctionSink.of(
          (rows, batch) -> {
            throw e;
          });
    }
  }
}
