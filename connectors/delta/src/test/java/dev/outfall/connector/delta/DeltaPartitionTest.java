package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.testkit.server.PythonReaders;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaPartitionTest extends TableTest {
  @Test
  void keepsAnyTextAsAPartitionValue() throws Exception {
    List<String> values =
        Arrays.asList(
            null,
            "a/b",
            "..",
            "100%",
            "%2F",
            " padded ",
            "a+b=c?#",
            "größe 🐦",
            "grüße 🐦",
            "__HIVE_DEFAULT_PARTITION__",
            "line\nbreak",
            "x".repeat(300));
    String cases =
        IntStream.range(1, values.size())
            .mapToObj(i -> "WHEN " + i + " THEN '" + values.get(i) + "'")
            .collect(Collectors.joining(" "));

    send(values.size(), "id, CASE id " + cases + " END AS shop", "partitionBy = 'SHOP'")
        .run()
        .succeeded();

    assertThat(PythonReaders.delta(table, "SELECT * FROM t ORDER BY id"))
        .map(row -> (String) row.get("shop"))
        .isEqualTo(values);
    python("assert deltalake.DeltaTable(t).to_pyarrow_table().num_rows == " + values.size());
    assertThat(lines("SELECT id FROM t WHERE shop = 'a/b'")).containsExactly("1");
    assertVerified();
  }

  @Test
  void keepsPartitionValuesOfEveryType() throws Exception {
    Map<String, List<String>> columns = new LinkedHashMap<>();
    columns.put("BOOLEAN", List.of("true", "false"));
    columns.put("TINYINT", List.of("-128", "127"));
    columns.put("BIGINT", List.of("-9223372036854775808", "9007199254740993"));
    columns.put("FLOAT", List.of("7.05", "-Infinity"));
    columns.put("DOUBLE", List.of("4.9E-324", "NaN"));
    columns.put("DECIMAL(38,9)", List.of("-0.050000000", "12345678901234567890.123456789"));
    columns.put("DATE", List.of("0001-01-01", "1582-10-10"));
    columns.put("TIMESTAMP", List.of("1969-12-31T23:59:59.999999Z", "2024-03-10T10:30:00Z"));
    columns.put("TIMESTAMP_NTZ", List.of("2024-03-10T02:30:00.000001", "9999-12-31T23:59:59.120"));
    List<String> names = columns.keySet().stream().map(type -> "`a " + type + "`").toList();
    String selected =
        columns.entrySet().stream()
            .map(
                column ->
                    "CAST(CASE id WHEN 0 THEN '%s' WHEN 1 THEN '%s' END AS %3$s) AS `a %3$s`"
                        .formatted(
                            column.getValue().get(0), column.getValue().get(1), column.getKey()))
            .collect(Collectors.joining(", "));

    send(3, "id, " + selected, "partition_by = '" + String.join(",", names) + "'")
        .run()
        .succeeded();

    List<Map<String, Object>> rows = PythonReaders.delta(table, "SELECT * FROM t ORDER BY id");
    columns.forEach(
        (type, values) ->
            assertThat(rows)
                .map(row -> String.valueOf(row.get("a " + type)))
                .containsExactly(values.get(0), values.get(1), "null"));
    assertVerified();
  }

  @Test
  void rejectsPartitionValuesThatWouldNotComeBack() throws Exception {
    send(
            4,
            "id, CASE id WHEN 0 THEN '' WHEN 1 THEN CAST(X'FF' AS STRING) ELSE 'a' END AS shop,"
                + " make_date(IF(id = 2, 10000, 2024), 1, 1) AS day",
            "partition_by = 'shop, day'",
            "on_error = 'dead_letter'")
        .run()
        .succeeded();

    assertThat(lines()).containsExactly("3|a|2024-01-01");
    assertThat(deadLetters())
        .satisfiesExactlyInAnyOrder(
            reason -> assertThat(reason).contains("'shop' is an empty string"),
            reason -> assertThat(reason).contains("'shop' holds text that is not UTF-8"),
            reason -> assertThat(reason).contains("'day' is outside the years"));
    assertThat(files(".*parquet")).hasSize(1);
  }

  @Test
  void deletesAShardsFilesWhenABadRowStopsIt() throws Exception {
    assertThat(
            send(4000, "id, IF(id = 3999, CAST(X'FF' AS STRING), repeat('x', 200)) AS text")
                .run()
                .refused())
        .contains("'text'");

    assertThat(files(".*parquet")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id, 1 AS shop     | shpo     | did you mean 'shop'
          id, 1 AS shop     | shop,id  | every column
          id, 1 AS shop     | id,ID    | named twice
          id, X'00' AS raw  | raw      | column 'raw' of type BINARY
          id, array(1) AS a | a        | column 'a' of type ARRAY<INT>
          """)
  void refusesColumnsThatCannotPartition(String columns, String partitionBy, String message) {
    assertThat(send(1, columns, "partition_by = '" + partitionBy + "'").run().refused())
        .contains(message);
    assertThat(table).doesNotExist();
  }

  @Test
  void writesOneFileForEachPartitionOfSortedRows() throws Exception {
    send(4000, "id, id % 2 AS shop, repeat('x', 20000) AS text", "partition_by = 'shop'")
        .run()
        .succeeded();

    assertThat(lines("SELECT shop, count(*), sum(id), min(length(text)) FROM t GROUP BY shop"))
        .containsExactlyInAnyOrder("0|2000|3998000|20000", "1|2000|4000000|20000");
    assertThat(files("shop=[01]/.*parquet").size()).isBetween(2, 4);
  }

  @Test
  void followsAnExistingTablesPartitionsWithUnsortedRows() throws Exception {
    python(
        "deltalake.write_deltalake(t, pa.table({'id': [-1], 'Shop': [7]}), partition_by=['Shop'])");

    send(5000, "id, CAST(id % 100 AS INT) AS shop").run().succeeded();

    assertThat(lines("SELECT count(*), sum(id) FROM t WHERE \"Shop\" = id % 100"))
        .containsExactly("5000|12497500");
    assertThat(files("Shop=.*parquet")).hasSize(101);
  }

  @Test
  void refusesAnotherPartitioning() throws Exception {
    send(1, "id, 1 AS a, 2 AS b", "partition_by = 'a'").run().succeeded();

    assertThat(send(2, "id, 1 AS a, 2 AS b", "partition_by = 'b'").run().refused())
        .contains("partition_by names b, but the table is partitioned by a");
    assertThat(lines()).containsExactly("0|1|2");
  }
}
