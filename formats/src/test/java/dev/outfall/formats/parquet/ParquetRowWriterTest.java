package dev.outfall.formats.parquet;

import static dev.outfall.formats.encode.ListedRows.rowOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.formats.encode.ListedRows;
import dev.outfall.formats.encode.Selection;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetRowWriterTest {
  @TempDir Path folder;

  @Test
  void pyarrowReadsTheValuesExactly() throws IOException {
    StructType columns =
        StructType.fromDDL(
            "d9 DECIMAL(9,2), d18 DECIMAL(18,0), d19 DECIMAL(19,0), d38 DECIMAL(38,9), day DATE,"
                + " at TIMESTAMP, wall TIMESTAMP_NTZ, `a.b` ARRAY<ARRAY<BIGINT>>,"
                + " m MAP<STRING,DOUBLE>");
    Object[] values = {
      new BigDecimal("-7.05"),
      new BigDecimal("999999999999999999"),
      new BigDecimal("-9999999999999999999"),
      new BigDecimal("-0.000000001"),
      LocalDate.of(1582, 10, 10),
      Instant.parse("1000-01-01T00:00:00.000001Z"),
      LocalDateTime.parse("2024-03-10T02:30"),
      Arrays.asList(List.of(), null, Arrays.asList(1L, null)),
      Collections.singletonMap("größe", null)
    };

    write(
        columns, new ListedRows(columns, List.of(rowOf(values), rowOf(new Object[values.length]))));

    var rows = PythonReaders.parquet(folder);
    assertThat(rows).hasSize(2);
    assertThat(rows.get(0).values()).containsExactly(values);
    assertThat(rows.get(1).values()).containsOnlyNulls();
  }

  @Test
  void aTableFormatChoosesNamesIdsOrderAndWiderTypes() throws Exception {
    StructType columns = StructType.fromDDL("n INT, skipped STRING, s STRUCT<d: DECIMAL(5,1)>");
    StructType stored =
        StructType.fromDDL("`col-2` STRUCT<`col-3`: DECIMAL(12,3)>")
            .add(
                "col-1",
                DataTypes.LongType,
                true,
                new MetadataBuilder().putLong(ParquetSchema.FIELD_ID, 7).build());
    Path file = folder.resolve("f.parquet");

    ParquetRowWriter.Written written;
    try (var writer =
        new ParquetRowWriter(
            LocalLocation.of(file), Selection.of(columns, List.of("s", "n")), stored)) {
      writer.write(ListedRows.one(columns, -4, "x", rowOf(new BigDecimal("2.5"))));
      written = writer.finish();
    }

    assertThat(PythonReaders.parquet(folder))
        .containsExactly(Map.of("col-2", Map.of("col-3", new BigDecimal("2.500")), "col-1", -4L));
    assertThat(file).hasSize(written.bytes());
    assertThat(written.footer().getFileMetaData().getSchema().getType("col-1").getId().intValue())
        .isEqualTo(7);
  }

  @Test
  void aRowWithTextThatIsNotUtf8IsLeftOutWhole() throws IOException {
    StructType columns = StructType.fromDDL("id BIGINT, name STRING");
    ListedRows rows =
        new ListedRows(
            StructType.fromDDL("id BIGINT, name BINARY"),
            columns,
            List.of(rowOf(1L, new byte[] {-1}), rowOf(2L, new byte[] {'b'})));

    write(columns, rows);

    assertThat(rows.rejections()).singleElement().asString().startsWith("0: column 'name'");
    assertThat(PythonReaders.parquet(folder)).containsExactly(Map.of("id", 2L, "name", "b"));
  }

  @Test
  void largeRowsDoNotOverfillARowGroup() throws Exception {
    StructType columns = StructType.fromDDL("b BINARY");
    Random random = new Random(1);
    byte[] value = new byte[1 << 20];
    try (var writer =
        new ParquetRowWriter(LocalLocation.of(folder.resolve("f")), Selection.all(columns))) {
      for (int i = 0; i < 50; i++) {
        random.nextBytes(value);
        writer.write(ListedRows.one(columns, (Object) value));
      }

      assertThat(writer.finish().footer().getBlocks())
          .extracting(BlockMetaData::getRowCount)
          .hasSize(2)
          .allMatch(rows -> rows <= 33);
    }
  }

  private void write(StructType columns, ListedRows rows) throws IOException {
    try (var writer =
        new ParquetRowWriter(
            LocalLocation.of(folder.resolve("f.parquet")), Selection.all(columns))) {
      writer.writeAll(rows);
    }
  }
}
