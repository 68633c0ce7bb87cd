package dev.outfall.api.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.row.RowCopy;
import dev.outfall.api.row.Values;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The part of a {@link KeptRecord}'s context that holds a rejected row of a {@link Slice.Frame},
 * whose text is only for people. The engine adds it. It has only the columns that were read.
 *
 * @param columns their types, in Spark's JSON
 * @param values an array in the units of {@link Kind}, with fractions as text, STRING and BINARY in
 *     Base64, and each nested value as an array in the order of {@link RowBuilder}
 */
public record KeptRow(String columns, JsonNode values) {
  private static final String FORMAT = "typed rows";
  private static final List<Kind> WHOLE_NUMBERS =
      List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG);

  /** Gives a bad row its context. */
  public static BadRowException keep(BadRowException bad, StructType columns, Values row) {
    ArrayNode values = JsonNodeFactory.instance.arrayNode();
    RowCopy.fields(row, columns, new Appender(values));
    return KeptRecord.keep(bad, FORMAT, new KeptRow(columns.json(), values));
  }

  /** Fills in the kept row, if it has each wanted column in its type, or as a narrower integer. */
  public static boolean reread(KeptRecord kept, StructType wanted, RowBuilder row)
      throws BadRowException {
    kept.requireFormat(FORMAT);
    KeptRow stored = kept.part(KeptRow.class);
    StructField[] had = ((StructType) DataType.fromJson(stored.columns)).fields();
    for (int i = 0; i < wanted.size(); i++) {
      StructField column = wanted.apply(i);
      int index =
          IntStream.range(0, had.length)
              .filter(at -> had[at].name().equalsIgnoreCase(column.name()))
              .findFirst()
              .orElseThrow(() -> kept.lost("its column '" + column.name() + "' was not kept"));
      if (!holds(column.dataType(), had[index].dataType())) {
        throw kept.lost(
            "its column '" + column.name() + "' was kept as " + had[index].dataType().sql());
      } else if (!column.nullable() && stored.values.path(index).isNull()) {
        throw kept.reject(missing(column.name()), null);
      }
      set(stored.values.path(index), column.dataType(), row, i);
    }
    return true;
  }

  /** Returns why a row that lacks a value is bad. */
  public static String missing(String column) {
    return "column '" + column + "' is NOT NULL, but has no value";
  }

  private static boolean holds(DataType wanted, DataType kept) {
    int width = WHOLE_NUMBERS.indexOf(Kind.of(kept));
    return DataType.equalsIgnoreCaseAndNullability(wanted, kept)
        || (width >= 0 && width < WHOLE_NUMBERS.indexOf(Kind.of(wanted)));
  }

  private static void set(JsonNode value, DataType type, RowBuilder row, int index) {
    if (value.isNull()) {
      row.setNull(index);
      return;
    }
    switch (Kind.of(type)) {
      case BOOLEAN -> row.setBoolean(index, value.asBoolean());
      case FLOAT, DOUBLE -> row.setDouble(index, Double.parseDouble(value.asText()));
      case DECIMAL -> row.setDecimal(index, new BigDecimal(value.asText()));
      case STRING, BINARY -> row.setBytes(index, Base64.getDecoder().decode(value.asText()));
      case STRUCT ->
          setAll(value, i -> ((StructType) type).apply(i).dataType(), row.setStruct(index));
      case ARRAY -> setAll(value, i -> ((ArrayType) type).elementType(), row.setArray(index));
      case MAP ->
          setAll(
              value,
              i -> i % 2 == 0 ? ((MapType) type).keyType() : ((MapType) type).valueType(),
              row.setMap(index));
      default -> row.setLong(index, value.asLong());
    }
  }

  private static void setAll(JsonNode values, IntFunction<DataType> types, RowBuilder parts) {
    for (int i = 0; i < values.size(); i++) {
      set(values.path(i), types.apply(i), parts, i);
    }
  }

  /** Takes values in order and with none left out, as {@link RowCopy} gives them. */
  private record Appender(ArrayNode values) implements RowBuilder {
    @Override
    public void setNull(int index) {
      values.addNull();
    }

    @Override
    public void setBoolean(int index, boolean value) {
      values.add(value);
    }

    @Override
    public void setLong(int index, long value) {
      values.add(value);
    }

    @Override
    public void setDouble(int index, double value) {
      values.add(Double.toString(value));
    }

    @Override
    public void setDecimal(int index, BigDecimal value) {
      values.add(value.toPlainString());
    }

    @Override
    public void setString(int index, String value) {
      setBytes(index, value.getBytes(UTF_8));
    }

    @Override
    public void setBytes(int index, byte[] value) {
      values.add(Base64.getEncoder().encodeToString(value));
    }

    @Override
    public RowBuilder setStruct(int index) {
      return new Appender(values.addArray());
    }

    @Override
    public RowBuilder setArray(int index) {
      return setStruct(index);
    }

    @Override
    public RowBuilder setMap(int index) {
      return setStruct(index);
    }
  }
}
