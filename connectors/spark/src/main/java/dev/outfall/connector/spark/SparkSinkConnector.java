package dev.outfall.connector.spark;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.BatchId;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.FrameSink;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.sink.Terms;
import dev.outfall.connector.spark.internal.DataSources;
import dev.outfall.formats.catalog.TableNames;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** The {@code spark} sink. */
public final class SparkSinkConnector implements SinkConnector {
  private static final Option<List<String>> PARTITION_BY =
      Option.of("partition_by", ValueType.COLUMNS, "The columns for Spark's `partitionBy(...)`.")
          .alias("partitionBy", "partitioned_by");

  @Override
  public String name() {
    return "spark";
  }

  @Override
  public String summary() {
    return "Writes each batch with any Spark data source on the class path.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(
        DataSourceAddress.FORMAT,
        DataSourceAddress.PATH,
        DataSourceAddress.TABLE,
        PARTITION_BY,
        DataSourceAddress.OPTIONS);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Map.of(Mode.APPEND, Guarantee.AT_LEAST_ONCE, Mode.OVERWRITE, Guarantee.AT_LEAST_ONCE);
  }

  @Override
  public Sink create(SinkContext context) {
    return new Writer(
        context.spark(),
        DataSourceAddress.of(context),
        context.options().find(PARTITION_BY).orElse(List.of()),
        context.mode() == Mode.OVERWRITE ? SaveMode.Overwrite : SaveMode.Append);
  }

  private record Writer(
      SparkSession spark, DataSourceAddress address, List<String> partitionBy, SaveMode mode)
      implements FrameSink {
    @Override
    public Terms terms() {
      return Terms.of(address.label(), Guarantee.AT_LEAST_ONCE);
    }

    @Override
    public Map<Integer, Receipt> receipts(FlowId flow) {
      return Map.of();
    }

    @Override
    public void prepare(FlowId flow) {
      address
          .table()
          .filter(name -> !address.options().containsKey("path"))
          .filter(name -> !spark.catalog().tableExists(name))
          .ifPresent(name -> TableNames.checkLasts(spark, DataSources.parts(name)));
    }

    @Override
    public void write(Dataset<Row> rows, BatchId batch, Receipt receipt) {
      DataFrameWriter<Row> writer = rows.write().mode(mode).options(address.options());
      address.format().ifPresent(writer::format);
      if (!partitionBy.isEmpty()) {
        writer.partitionBy(partitionBy.toArray(String[]::new));
      }
      address.table().ifPresentOrElse(writer::saveAsTable, writer::save);
    }
  }
}
