package dev.outfall.connector.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.Stager;
import dev.outfall.formats.encode.JsonValueEncoder;
import dev.outfall.formats.encode.ScalarText;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Takes a shard's first rows as text, for the driver to print, and counts the rest.
 *
 * @param upsertKey the key of an upsert, whose rows start with a mark; otherwise empty
 * @param width the most characters of a value to keep, or 0 for all
 */
record Sampler(StructType columns, List<String> upsertKey, long maxRows, long width)
    implements Stager {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String ELLIPSIS = "...";
  private static final StructField MARK =
      DataTypes.createStructField("+/-", DataTypes.StringType, false);

  record Sample(List<List<String>> firstRows, long count) {
    static Sample parse(String staged) throws IOException {
      return JSON.readValue(staged, Sample.class);
    }
  }

  /** Returns the columns of the printed table. */
  StructType shown() {
    return upsertKey.isEmpty()
        ? columns
        : new StructType(
            Stream.concat(Stream.of(MARK), Stream.of(columns.fields()))
                .toArray(StructField[]::new));
  }

  @Override
  public String stage(int shard, Rows rows) throws IOException {
    List<ScalarText> texts = Arrays.stream(columns.fields()).map(Sampler::text).toList();
    List<List<String>> first = new ArrayList<>();
    long count = 0;
    while (rows.next()) {
      if (count++ < maxRows) {
        first.add(cells(rows, texts));
      }
    }
    return JSON.writeValueAsString(new Sample(first, count));
  }

  private List<String> cells(Rows rows, List<ScalarText> texts) {
    List<String> cells = new ArrayList<>();
    if (!upsertKey.isEmpty()) {
      cells.add(rows.isDelete() ? "-" : "+");
    }
    Values row = rows.row();
    for (int i = 0; i < texts.size(); i++) {
      if (rows.isDelete() && !upsertKey.contains(columns.apply(i).name())) {
        cells.add("");
      } else {
        cells.add(row.isNull(i) ? "NULL" : cut(texts.get(i).spell(row, i)));
      }
    }
    return cells;
  }

  private static ScalarText text(StructField column) {
    if (!Kind.of(column.dataType()).isNested()) {
      return ScalarText.of(column.dataType());
    }
    JsonValueEncoder encoder = new JsonValueEncoder(column.name(), column.dataType());
    return (row, index) -> {
      try {
        Bytes json = encoder.encode(row, index);
        return new String(json.array(), json.offset(), json.length(), UTF_8);
      } catch (UnencodableException e) {
        return "(not UTF-8)";
      }
    };
  }

  private String cut(String text) {
    if (width == 0 || text.codePointCount(0, text.length()) <= width) {
      return text;
    }
    String ending = width > ELLIPSIS.length() ? ELLIPSIS : "";
    return text.substring(0, text.offsetByCodePoints(0, (int) width - ending.length())) + ending;
  }
}
