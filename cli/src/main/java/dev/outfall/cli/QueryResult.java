package dev.outfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.engine.plan.Columns;
import dev.outfall.engine.spark.Frames;
import dev.outfall.formats.encode.JsonRowEncoder;
import dev.outfall.formats.encode.JsonValueEncoder;
import dev.outfall.formats.encode.ScalarText;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Spells a query's rows as the file sink would, so that values read the same everywhere. */
final class QueryResult {
  private interface Speller<T> {
    T of(Values row) throws UnencodableException;
  }

  private interface SpellerFactory<T> extends Serializable {
    Speller<T> create(StructType columns);
  }

  private QueryResult() {}

  /** Returns a line for each row, holding one task's rows in memory at a time. */
  static Iterator<String> jsonLines(Dataset<Row> rows) {
    return QueryResult.<String>spell(
            rows,
            columns -> {
              JsonRowEncoder encoder = new JsonRowEncoder(Selection.all(columns));
              return row -> text(encoder.encode(row));
            })
        .toLocalIterator();
  }

  static List<List<String>> cells(Dataset<Row> rows) {
    return QueryResult.<List<String>>spell(
            rows,
            columns -> {
              List<Speller<String>> cells =
                  IntStream.range(0, columns.size())
                      .mapToObj(i -> cell(columns.apply(i), i))
                      .toList();
              return row -> {
                List<String> line = new ArrayList<>();
                for (int i = 0; i < cells.size(); i++) {
                  line.add(row.isNull(i) ? "NULL" : cells.get(i).of(row));
                }
                return line;
              };
            })
        .collect();
  }

  private static Speller<String> cell(StructField column, int index) {
    if (Kind.of(column.dataType()).isNested()) {
      JsonValueEncoder encoder = new JsonValueEncoder(column.name(), column.dataType());
      return row -> text(encoder.encode(row, index));
    }
    ScalarText scalar = ScalarText.of(column.dataType());
    return row -> scalar.spell(row, index);
  }

  private static <T> JavaRDD<T> spell(Dataset<Row> given, SpellerFactory<T> factory) {
    Dataset<Row> rows = withCarriedTypes(given);
    StructType columns = rows.schema();
    return Frames.mapRows(
        rows,
        () -> {
          Speller<T> speller = factory.create(columns);
          return row -> {
            try {
              return speller.of(row.values());
            } catch (UnencodableException e) {
              throw new RefusedException(
                  String.valueOf(e.getMessage()), "select it with base64()", e);
            }
          };
        });
  }

  /** Turns columns of other types into text. They are picked by place, since names may repeat. */
  private static Dataset<Row> withCarriedTypes(Dataset<Row> rows) {
    StructField[] fields = rows.schema().fields();
    Dataset<Row> numbered =
        rows.toDF(IntStream.range(0, fields.length).mapToObj(i -> "c" + i).toArray(String[]::new));
    return numbered.select(
        IntStream.range(0, fields.length)
            .mapToObj(
                i -> {
                  Column column = numbered.col("c" + i);
                  return (Columns.isCarried(fields[i].dataType())
                          ? column
                          : column.cast(DataTypes.StringType))
                      .as(fields[i].name());
                })
            .toArray(Column[]::new));
  }

  private static String text(Bytes bytes) {
    return new String(bytes.array(), bytes.offset(), bytes.length(), UTF_8);
  }
}
