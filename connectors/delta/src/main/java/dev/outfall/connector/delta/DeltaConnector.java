package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.row.Kind;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Redirectable;
import dev.outfall.api.sink.Redirection;
import dev.outfall.api.sink.Scratch;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.table.StoredTable;
import dev.outfall.api.table.TableFormat;
import dev.outfall.api.table.TableLayout;
import dev.outfall.formats.parquet.ParquetSchema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** The {@code delta} sink, and the format of a pipeline's own tables. */
public final class DeltaConnector implements SinkConnector, Redirectable, TableFormat {
  private static final Option<String> PATH =
      Option.of(
              "path",
              ValueType.TEXT,
              "The table's folder. A table is created there if the folder is missing or empty."
                  + " Required unless `table` is given.")
          .alias("location");
  private static final Option<List<String>> PARTITION_BY =
      Option.of(
              "partition_by",
              ValueType.COLUMNS,
              "The table's partition columns. Without it, a new table has none and an existing"
                  + " table keeps its own.")
          .alias("partitionBy", "partitioned_by");
  private static final Option<Duration> RETENTION =
      Option.of(
          "retention",
          ValueType.DURATION.where("a duration above zero", time -> !time.isZero()),
          "Has the sink compact the table, and delete files and log entries once only versions"
              + " older than this need them. Without it, nothing is compacted or vacuumed.");

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public String summary() {
    return "Writes to a Delta Lake table, one commit for each batch.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(PATH, NamedTable.OPTION, PARTITION_BY, RETENTION);
  }

  @Override
  public Map<String, String> sparkSettings() {
    // By name, since loading the class would load Delta.
    return Map.of("spark.delta.logStore.file.impl", "dev.outfall.connector.delta.LocalLogStore");
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(
        Mode.APPEND, Guarantee.EXACTLY_ONCE,
        Mode.UPSERT, Guarantee.EXACTLY_ONCE,
        Mode.OVERWRITE, Guarantee.EXACTLY_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    List<String> partitionBy =
        ColumnList.forPartitions(
            context.columns(),
            context.options().find(PARTITION_BY).orElse(List.of()),
            (column, reason, hint) -> context.refuse(PARTITION_BY, reason, hint));
    Writing writing =
        switch (context.mode()) {
          case UPSERT -> new Writing(Writing.Way.UPSERT, context.key());
          case OVERWRITE -> new Writing(Writing.Way.OVERWRITE, List.of());
          default -> Writing.APPEND;
        };
    Function<Location, DeltaSink> sinks =
        root ->
            sink(
                root,
                new SinkLayout(partitionBy, context.options().find(RETENTION)),
                writing,
                context);
    Optional<Location> path = context.options().find(PATH).map(context::locate);
    return NamedTable.of(context, PATH)
        .<Sink>map(table -> new NamedSink(table, path, context.columns(), partitionBy, sinks))
        .orElseGet(() -> sinks.apply(path.orElseThrow()));
  }

  @Override
  public Redirection redirect(SinkContext context, Scratch scratch) {
    return Redirection.local(Map.of(PATH, scratch.folder().toString(), NamedTable.OPTION, ""));
  }

  @Override
  public BatchSink writer(Location root, TableLayout layout, SinkContext context) {
    Writing writing =
        layout.takesDeletes()
            ? new Writing(Writing.Way.MULTISET, List.of(context.columns().fieldNames()))
            : Writing.APPEND;
    return sink(root, DeclaredLayout.of(layout, context), writing, context);
  }

  @Override
  public StoredTable open(Location root, SparkSession spark) {
    return new DeltaStoredTable(root, spark);
  }

  private static DeltaSink sink(
      Location root, Layout layout, Writing writing, SinkContext context) {
    for (StructField column : context.columns().fields()) {
      checkType(context, column.name(), column.dataType());
    }
    return new DeltaSink(context.name(), root, context.columns(), layout, writing, context::spark);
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
}
