package dev.outfall.connector.spark;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.source.Slice;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Loads a data source, and gives its rows the source's columns. */
record Loader(
    SparkSession spark,
    DataSourceAddress address,
    Optional<StructType> declared,
    boolean isStream) {
  Dataset<Row> load(SparkSession session) {
    if (declared.isPresent() && address.table().isEmpty()) {
      try {
        return load(session, declared.map(StructType::asNullable));
      } catch (Exception e) {
        // Spark cannot be asked whether a data source takes columns, or knows its own.
        if (!String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("schema")) {
          throw refusalOr(e);
        }
      }
    }
    try {
      return load(session, Optional.empty());
    } catch (Exception e) {
      throw refusalOr(e);
    }
  }

  private Dataset<Row> load(SparkSession session, Optional<StructType> columns) {
    if (isStream) {
      DataStreamReader reader = session.readStream().options(address.options());
      address.format().ifPresent(reader::format);
      columns.ifPresent(reader::schema);
      return address.table().map(reader::table).orElseGet(reader::load);
    }
    DataFrameReader reader = session.read().options(address.options());
    address.format().ifPresent(reader::format);
    columns.ifPresent(reader::schema);
    return address.table().map(reader::table).orElseGet(reader::load);
  }

  private RuntimeException refusalOr(Exception error) {
    String message =
        "cannot read "
            + address
            + ": "
            + String.valueOf(error.getMessage()).replaceFirst("(?s)\\s*SQLSTATE.*", "");
    return error instanceof SparkThrowable
            || error instanceof IllegalArgumentException
            || error instanceof UnsupportedOperationException
        ? new RefusedException(
            message,
            isStream
                ? "a data source that is no stream needs mode = 'snapshot', and files need declared"
                    + " columns"
                : null,
            error)
        : new OutageException(message, null, error);
  }

  Slice fit(Dataset<Row> rows, StructType columns) {
    for (String name : columns.fieldNames()) {
      if (Arrays.stream(rows.columns()).noneMatch(name::equalsIgnoreCase)) {
        throw new RefusedException(
            address + " has no column '" + name + "'",
            Spelling.hint(name, List.of(rows.columns())));
      }
    }
    Dataset<Row> fitted = rows.to(columns.asNullable());
    return new Slice.Frame(
        Arrays.stream(columns.fields()).allMatch(StructField::nullable)
            ? fitted
            : fitted.select(fitted.col("*"), functions.lit(address.label())));
  }
}
