package dev.outfall.connector.delta;

import dev.outfall.api.Spelling;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.row.Kind;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.formats.parquet.ParquetSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The {@code delta} sink. */
public final class DeltaConnector implements SinkConnector {
  private static final Option<String> PATH =
      Option.of(
              "path",
              ValueType.TEXT,
              "The table's folder. A table is created there if the folder is missing or empty.")
          .alias("location")
          .required();
  private static final Option<List<String>> PARTITION_BY =
      Option.of(
              "partition_by",
              ValueType.COLUMNS,
              "The table's partition columns. Without it, a new table has none and an existing"
                  + " table keeps its own.")
          .alias("partitionBy", "partitioned_by");

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public String summary() {
    return "Appends to a Delta Lake table, one commit for each batch.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(PATH, PARTITION_BY);
  }

  @Override
  public Map<String, String> sparkSettings() {
    // By name, since loading the class would load Delta.
    return Map.of("spark.delta.logStore.file.impl", "dev.outfall.connector.delta.LocalLogStore");
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(Mode.APPEND, Guarantee.EXACTLY_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    for (StructField column : context.columns().fields()) {
      checkType(context, column.name(), column.dataType());
    }
    return new DeltaSink(
        context.locate(context.options().get(PATH)),
        context.columns(),
        context
            .options()
            .find(PARTITION_BY)
            .map(names -> partitionColumns(context, names))
            .orElse(List.of()),
        context::spark);
  }

  private static void checkType(SinkContext context, String column, DataType type) {
    if (Fields.types(type)
        .map(Kind::of)
        .anyMatch(kind -> kind == Kind.YEAR_MONTH_INTERVAL || kind == Kind.DAY_TIME_INTERVAL)) {
      context.refuseColumn(
          column, "Delta has no interval type", "cast the interval to STRING or BIGINT");
    } else if (ParquetSchema.hasEmptyStruct(type)) {
      context.refuseColumn(column, "Delta cannot store a struct with no fields", "leave it out");
    }
  }

  private static List<String> partitionColumns(SinkContext context, List<String> written) {
    StructType columns = context.columns();
    List<String> names = new ArrayList<>();
    for (String name : written) {
      StructField column = Fields.find(columns, name).orElse(null);
      if (column == null) {
        context.refuse(
            PARTITION_BY,
            "there is no column '" + name + "'",
            Spelling.hint(name, List.of(columns.fieldNames())));
      } else if (names.contains(column.name())) {
        context.refuse(PARTITION_BY, "column '" + name + "' is named twice", "name it once");
      } else if (!PartitionValues.canHold(column.dataType())) {
        context.refuse(
            PARTITION_BY,
            "cannot partition by column '" + name + "' of type " + column.dataType().sql(),
            "partition by text, a number, a boolean, a date or a timestamp");
      } else {
        names.add(column.name());
      }
    }
    if (names.size() == columns.size()) {
      context.refuse(PARTITION_BY, "cannot partition by every column", "leave at least one out");
    }
    return List.copyOf(names);
  }
}
