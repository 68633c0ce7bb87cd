package dev.outfall.connector.spark;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.source.Slice;
import dev.outfall.formats.decode.Widening;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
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
    checkKeepsValues("", rows.schema(), columns);
    Dataset<Row> fitted = rows.to(columns.asNullable());
    return new Slice.Frame(
        Arrays.stream(columns.fields()).allMatch(StructField::nullable)
            ? fitted
            : fitted.select(fitted.col("*"), functions.lit(address.label())));
  }

  /** Spark would also cut decimals off, or the time of day. */
  private void checkKeepsValues(String column, DataType own, DataType wanted) {
    if (own instanceof StructType have && wanted instanceof StructType want) {
      Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      Arrays.stream(have.fields()).forEach(field -> types.put(field.name(), field.dataType()));
      for (StructField field : want.fields()) {
        checkKeepsValues(
            column.isEmpty() ? field.name() : column + "." + field.name(),
            types.getOrDefault(field.name(), field.dataType()),
            field.dataType());
      }
    } else if (own instanceof ArrayType have && wanted instanceof ArrayType want) {
      checkKeepsValues(column, have.elementType(), want.elementType());
    } else if (own instanceof MapType have && wanted instanceof MapType want) {
      checkKeepsValues(column, have.keyType(), want.keyType());
      checkKeepsValues(column, have.valueType(), want.valueType());
    } else if (!own.equals(wanted)
        && !(own instanceof StringType && wanted instanceof StringType)
        && !Widening.isExact(own, wanted)) {
      throw new RefusedException(
          address + ": column '" + column + "' is " + own.sql() + " there, not " + wanted.sql(),
          "declare it as " + own.sql() + ", and CAST it in a query");
    }
  }
}
