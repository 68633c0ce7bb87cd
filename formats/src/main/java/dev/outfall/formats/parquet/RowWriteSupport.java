package dev.outfall.formats.parquet;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.Selection;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.spark.package$;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Tells Parquet's writer the schema and how to take a row apart. */
final class RowWriteSupport extends WriteSupport<Values> {
  private final StructType stored;
  private final ValueWriter.Fields fields;
  private @Nullable RecordConsumer consumer;

  RowWriteSupport(Selection columns, StructType stored) {
    this.stored = stored;
    fields = new ValueWriter.Fields(columns, stored);
  }

  @Override
  @SuppressWarnings("deprecation") // Parquet deprecates this method, yet leaves it abstract.
  public WriteContext init(Configuration unused) {
    // Spark needs the schema to know an interval from a number, and the version to know that dates
    // before 1582 are in the proleptic Gregorian calendar, whatever its settings say.
    return new WriteContext(
        ParquetSchema.of(stored),
        Map.of(
            "org.apache.spark.sql.parquet.row.metadata", stored.toNullable().json(),
            "org.apache.spark.version", package$.MODULE$.SPARK_VERSION_SHORT()));
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public void write(Values row) {
    RecordConsumer out = requireNonNull(consumer);
    out.startMessage();
    fields.write(out, row);
    out.endMessage();
  }
}
