package dev.outfall.engine.spark;

import java.io.StringWriter;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JacksonGenerator;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** Spells a row as JSON for a dead letter or a message. It takes rows that no sink would. */
public final class RowJson {
  private static final Map<String, String> SPELLING =
      Map.of(
          "ignoreNullFields",
          "false",
          "timestampFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");

  private final StructType columns;
  private final StringWriter text = new StringWriter();
  private final JacksonGenerator generator;

  public RowJson(StructType columns) {
    this.columns = columns;
    generator =
        new JacksonGenerator(
            columns,
            text,
            new JSONOptions(
                scala.collection.immutable.Map.from(CollectionConverters.asScala(SPELLING)),
                "UTC",
                ""));
  }

  /** Spells a row that is in binary form. */
  public String of(byte[] encoded) {
    UnsafeRow row = new UnsafeRow(columns.size());
    row.pointTo(encoded, encoded.length);
    return of(row);
  }

  /** Spells a row that has further columns after its own. */
  String ofStart(InternalRow row) {
    return of(
        new GenericInternalRow(
            IntStream.range(0, columns.size())
                .mapToObj(i -> row.isNullAt(i) ? null : row.get(i, columns.apply(i).dataType()))
                .toArray()));
  }

  private String of(InternalRow row) {
    text.getBuffer().setLength(0);
    generator.write(row);
    generator.flush();
    return text.toString();
  }
}
