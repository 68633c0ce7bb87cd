package dev.outfall.formats.decode;

import dev.outfall.api.Spelling;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.source.SourceContext;
import dev.outfall.formats.decode.DebeziumSettings.Binaries;
import dev.outfall.formats.decode.DebeziumSettings.Decimals;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;

/** The options of change events, for every source that reads them. */
public final class DebeziumOptions {
  private static final ValueType<ChronoUnit> UNIT =
      ValueType.oneOf(List.of(ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS))
          .alias("milliseconds", ChronoUnit.MILLIS)
          .alias("microseconds", ChronoUnit.MICROS)
          .alias("nanoseconds", ChronoUnit.NANOS);

  private static final Option<ChronoUnit> TIME_UNIT =
      Option.of(
          "time_unit",
          UNIT,
          "Debezium: the unit of timestamps and intervals that come as numbers, where no schema"
              + " names it.");
  private static final Option<ChronoUnit> COLUMN_UNIT =
      Option.of("time_unit.*", UNIT, "Debezium: the same for the column of this name.");
  private static final Option<Decimals> DECIMALS =
      Option.of(
              "decimal_handling",
              ValueType.oneOf(List.of(Decimals.values())),
              "Debezium: the connector's `decimal.handling.mode`, for events with no schema. With"
                  + " `precise`, each column must be declared with the database's scale.")
          .alias("decimal.handling.mode");
  private static final Option<Binaries> BINARIES =
      Option.of(
              "binary_handling",
              ValueType.oneOf(List.of(Binaries.values())).alias("bytes", Binaries.BASE64),
              "Debezium: the connector's `binary.handling.mode`. Unless set, Base64 is read where"
                  + " it cannot be hex.")
          .alias("binary.handling.mode");
  private static final Option<String> PLACEHOLDER =
      Option.of(
              "unavailable_value",
              ValueType.TEXT,
              "Debezium: what the connector writes for a value that the database did not log.")
          .alias("unavailable.value.placeholder")
          .orElse("__debezium_unavailable_value");

  /** What a connector lists among its own options, besides {@link FormatOptions#ALL}. */
  public static final List<Option<?>> ALL =
      List.of(TIME_UNIT, COLUMN_UNIT, DECIMALS, BINARIES, PLACEHOLDER);

  private DebeziumOptions() {}

  /** Reads the options of events in JSON, and reports what is wrong with them. */
  public static ChangeEventFormat json(SourceContext context) {
    Options options = context.options();
    DebeziumSettings settings =
        new DebeziumSettings(
            options.find(TIME_UNIT).orElse(null),
            columnUnits(context),
            options.find(DECIMALS).orElse(null),
            options.find(BINARIES).orElse(null),
            options.get(PLACEHOLDER));
    return new ChangeEventFormat(FormatOptions.jsonFormat(context), settings, context.key());
  }

  /** Refuses each of these options that is given, where records are not change events. */
  public static void refuseAll(SourceContext context) {
    for (Option<?> option : ALL) {
      if (context.options().isGiven(option)) {
        context.refuse(
            option,
            "'" + option + "' applies only to change events",
            "remove it, or set type = 'debezium'");
      }
    }
  }

  private static Map<String, ChronoUnit> columnUnits(SourceContext context) {
    StructType columns = context.declaredColumns().orElseGet(StructType::new);
    Names names = new Names(columns);
    Map<String, ChronoUnit> units = new HashMap<>();
    context
        .options()
        .family(COLUMN_UNIT)
        .forEach(
            (name, unit) -> {
              int index = names.indexOf(name);
              if (index < 0) {
                context.refuse(
                    COLUMN_UNIT,
                    "'time_unit." + name + "' names none of the columns",
                    Spelling.hint(name, List.of(columns.fieldNames())));
              } else {
                units.put(columns.apply(index).name(), unit);
              }
            });
    return units;
  }
}
