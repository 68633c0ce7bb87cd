package dev.outfall.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PythonReadersTest {
  private static final String TABLE =
      """
      import decimal, os, pyarrow.parquet
      table = pa.table({
          'größe': pa.array([9007199254740993]),
          'float': pa.array([0.1], pa.float32()),
          'double': pa.array([float('-inf')]),
          'decimal': pa.array([decimal.Decimal('12345678901234567890.123456789')]),
          'bytes': pa.array([b'\\x00\\xff']),
          'date': pa.array([-719162], pa.date32()),
          'instant': pa.array([-1], pa.timestamp('us', 'UTC')),
          'local': pa.array([1], pa.timestamp('us')),
          'list': pa.array([[True, None]]),
          'map': pa.array([[(1, {'a': ''})]], pa.map_(pa.int32(), pa.struct([('a', pa.string())]))),
      })
      """;

  @TempDir Path folder;

  @Test
  void readsADeltaTableExactly() throws Exception {
    PythonReaders.run(TABLE + "deltalake.write_deltalake(args[0], table)", folder.toString());

    assertSample(PythonReaders.delta(folder));
  }

  @Test
  void readsVisibleParquetFilesAndTheirPartitionFolders() throws Exception {
    PythonReaders.run(
        TABLE
            + """
            for name in ['shop=a%2Fb', '_staging']:
                os.mkdir(f'{args[0]}/{name}')
                with open(f'{args[0]}/{name}/1.parquet', 'wb') as file:
                    pyarrow.parquet.write_table(table, file)
            """,
        folder.toString());

    assertSample(PythonReaders.parquet(folder));
    assertThat(PythonReaders.parquet(folder).get(0)).containsEntry("shop", "a/b");
  }

  @Test
  void aMissingOrEmptyFolderHasNoRows() throws Exception {
    for (Path empty : List.of(folder, folder.resolve("missing"))) {
      assertThat(PythonReaders.delta(empty)).isEmpty();
      assertThat(PythonReaders.parquet(empty)).isEmpty();
    }
  }

  private static void assertSample(List<Map<String, Object>> rows) {
    assertThat(rows).hasSize(1);
    assertThat(rows.get(0))
        .containsEntry("größe", 9007199254740993L)
        .containsEntry("float", 0.1f)
        .containsEntry("double", Double.NEGATIVE_INFINITY)
        .containsEntry("decimal", new BigDecimal("12345678901234567890.123456789"))
        .containsEntry("bytes", new byte[] {0, -1})
        .containsEntry("date", LocalDate.of(1, 1, 1))
        .containsEntry("instant", Instant.parse("1969-12-31T23:59:59.999999Z"))
        .containsEntry("local", LocalDateTime.parse("1970-01-01T00:00:00.000001"))
        .containsEntry("list", Arrays.asList(true, null))
        .containsEntry("map", Map.of(1L, Map.of("a", "")));
  }
}
