package dev.outfall.connector.datagen;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The {@code datagen} source. */
public final class DatagenConnector implements SourceConnector {
  static final Option<Long> ROWS =
      Option.of(
              "rows",
              ValueType.wholeNumberFrom(0),
              "How many rows the source gives in all, over any number of runs. Without it, the"
                  + " source ends only where a sequence does.")
          .alias("number-of-rows");

  private static final Option<Long> ROWS_PER_SECOND =
      Option.of(
              "rows_per_second",
              ValueType.wholeNumberFrom(1),
              "The pace of a continuous run. By default a source with an end is not paced, and any"
                  + " other gives 10 rows a second.")
          .alias("datagen.rows.per.second", "rows-per-second", "rowsPerSecond");

  private static final Option<Long> SEED =
      Option.of(
              "seed",
              ValueType.of("a whole number", text -> Long.parseLong(text.strip())),
              "Chooses the random values: the same seed always gives the same rows.")
          .orElse("0");

  private static final Option<Long> MAX_ROWS_PER_BATCH =
      Option.of("max_rows_per_batch", ValueType.wholeNumberFrom(1), "The most rows in one batch.")
          .alias("maxOffsetsPerTrigger")
          .orElse("1000000");

  private static final long DEFAULT_ROWS_PER_SECOND = 10;

  @Override
  public String name() {
    return "datagen";
  }

  @Override
  public String summary() {
    return "Makes up rows: sequences and repeatable random values of any type.";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.concat(
            Stream.of(ROWS, ROWS_PER_SECOND, SEED, MAX_ROWS_PER_BATCH), FieldOptions.ALL.stream())
        .toList();
  }

  @Override
  public Source create(SourceContext context) {
    Options options = context.options();
    StructType columns =
        context
            .declaredColumns()
            .orElseGet(
                () ->
                    new StructType()
                        .add("id", DataTypes.LongType)
                        .add("ts", DataTypes.TimestampType));
    GeneratorPlanner planner = new GeneratorPlanner(context, options.get(SEED));
    RowGenerator generator = planner.plan(columns);
    OptionalLong rate =
        options
            .find(ROWS_PER_SECOND)
            .map(OptionalLong::of)
            .orElse(
                planner.hasStatedEnd()
                    ? OptionalLong.empty()
                    : OptionalLong.of(DEFAULT_ROWS_PER_SECOND));
    Schedule schedule =
        new Schedule(planner.rows(), planner.hasStatedEnd(), rate, options.get(MAX_ROWS_PER_BATCH));
    return new DatagenSource(columns, generator, schedule);
  }
}
