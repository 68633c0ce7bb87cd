package dev.outfall.formats.avro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Values;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.encode.ListedRows;
import dev.outfall.formats.encode.Selection;
import dev.outfall.testkit.AvroValues;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.WithNull;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class AvroEncodingTest {
  private static final StructType COLUMNS =
      StructType.fromDDL(
          "n BIGINT, d DOUBLE, text STRING, amount DECIMAL(30,4), at TIMESTAMP, list ARRAY<INT>, s"
              + " STRUCT<m: MAP<STRING,BIGINT>>");

  @Property(seed = "3", tries = 100)
  void avrosOwnReaderGetsTheValuesBack(
      @ForAll @WithNull Long n,
      @ForAll @WithNull Double d,
      @ForAll String text,
      @ForAll long unscaled,
      @ForAll int micros,
      @ForAll List<@WithNull Integer> list,
      @ForAll Map<String, Long> map)
      throws Exception {
    BigDecimal amount = BigDecimal.valueOf(unscaled, 4);
    Instant at = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    Values row = ListedRows.one(COLUMNS, n, d, text, amount, at, list, ListedRows.rowOf(map));
    Bytes bytes = new AvroRowEncoder(Selection.all(COLUMNS), new byte[0]).encode(row);

    BinaryDecoder in =
        DecoderFactory.get().binaryDecoder(bytes.array(), bytes.offset(), bytes.length(), null);
    Schema schema = new Schema.Parser().parse(AvroSchemas.of(COLUMNS, "Row").toString());
    assertThat(AvroValues.row(AvroValues.reader(schema).read(null, in)).values())
        .containsExactly(n, d, text, amount, at, list, Map.of("m", map));
    assertThat(in.isEnd()).isTrue();
  }

  @Test
  void aGrownSchemaReadsOlderData() {
    Schema older = AvroSchemas.of(StructType.fromDDL("id INT, s ARRAY<STRUCT<a: FLOAT>>"), "Value");
    Schema newer =
        AvroSchemas.of(
            StructType.fromDDL(
                "first STRUCT<a: INT>, id BIGINT, s ARRAY<STRUCT<b: DATE, a: DOUBLE>>"),
            "Value");
    assertThat(
            SchemaCompatibility.checkReaderWriterCompatibility(newer, older)
                .getResult()
                .getIncompatibilities())
        .isEmpty();
  }

  @Test
  void theSchemaKeepsTheColumnsTypes() throws BadValueException {
    StructType columns =
        StructType.fromDDL(
            "int STRUCT<int: STRUCT<>>, m MAP<STRUCT<k: DATE>, MAP<INT, STRUCT<v: BINARY>>>, wall"
                + " TIMESTAMP_NTZ, ym INTERVAL YEAR TO MONTH, dt INTERVAL DAY TO SECOND, f FLOAT,"
                + " yes BOOLEAN, tiny DECIMAL(38,38)");
    assertThat(
            AvroTypes.columns(AvroTypes.parse(List.of(AvroSchemas.of(columns, "Row").toString()))))
        .isEqualTo(columns);
  }
}
