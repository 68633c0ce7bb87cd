package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaSchemaTest extends TableTest {
  @Test
  void addsColumnsAndFieldsWithNoTableFeature() throws Exception {
    send(1, "id, struct(1 AS a) AS s").run().succeeded();
    send(2, "id, struct(3 AS b, 2 AS a) AS s, 'new' AS added").run().succeeded();

    assertThat(lines()).containsExactlyInAnyOrder("0|{a=1, b=null}|null", "1|{a=2, b=3}|new");
    assertThat(actions("protocol"))
        .map(JsonNode::toString)
        .containsExactly("{\"minReaderVersion\":1,\"minWriterVersion\":2}");
    assertVerified();
  }

  @Test
  void addsAFieldInsideAnArray() throws Exception {
    send(1, "id, array(struct(1 AS a)) AS items").run().succeeded();
    send(2, "id, array(struct(3 AS b, 2 AS a)) AS items").run().succeeded();

    python(
        """
        items = deltalake.DeltaTable(t).to_pyarrow_table().sort_by('id')['items'].to_pylist()
        assert items == [[{'a': 1, 'b': None}], [{'a': 2, 'b': 3}]], items
        """);
    assertVerified();
  }

  @Test
  void turnsOnColumnMappingWhenANewNameNeedsIt() throws Exception {
    send(1, "id, struct(1 AS a) AS s, 'x' AS shop", "partition_by = 'shop'").run().succeeded();
    String columns = "id, struct(2 AS a, 3 AS `b c`) AS s, 'y' AS shop, 4 AS `Cost Total $`";
    send(2, columns).run().succeeded();
    send(3, columns + ", 5 AS plain").run().succeeded();

    assertThat(lines("SELECT id, s, shop, \"Cost Total $\", plain FROM t"))
        .containsExactlyInAnyOrder(
            "0|{a=1, b c=null}|x|null|null", "1|{a=2, b c=3}|y|4|null", "2|{a=2, b c=3}|y|4|5");
    assertThat(actions("protocol")).hasSize(2);
    assertVerified();
  }

  @Test
  void doesNotReviveADroppedColumnsValues() throws Exception {
    spark(
        "CREATE TABLE $t (id BIGINT, note STRING) USING delta TBLPROPERTIES"
            + " ('delta.columnMapping.mode' = 'id')",
        "INSERT INTO $t VALUES (-1, 'dropped')",
        "ALTER TABLE $t DROP COLUMN note");

    send(1, "id, 'new' AS note").run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM out")).containsExactlyInAnyOrder("-1|NULL", "0|new");
  }

  @Test
  void widensColumnsAndKeepsOlderRowsReadable() throws Exception {
    send(
            1,
            "id, 1 AS i, 1Y AS b, 0.1F AS f, 7.05 AS d, 2 AS i_f, 3 AS i_d, struct(4 AS n) AS s,"
                + " array(5) AS a, map(6, 7) AS m, 8 AS p",
            "partition_by = 'p'")
        .run()
        .succeeded();
    send(
            2,
            "id, 9007199254740993 AS i, 300S AS b, 0.1D AS f, 12345678901234567890.125 AS d, 2.5D"
                + " AS i_f, 3.5 AS i_d, struct(4L AS n) AS s, array(5L) AS a, map(6L, 7L) AS m,"
                + " 8000000000 AS p")
        .run()
        .succeeded();

    assertThat(lines())
        .containsExactlyInAnyOrder(
            "0|1|1|0.10000000149011612|7.050|2.0|3.0|{n=4}|[5]|{6=7}|8",
            "1|9007199254740993|300|0.1|12345678901234567890.125|2.5|3.5|{n=4}|[5]|{6=7}|8000000000");
    assertThat(lines("SELECT id FROM t WHERE f > 0.1")).containsExactly("0");
    assertVerified();
  }

  @Test
  void writesNarrowerValuesIntoATableMadeByDeltaRs() throws Exception {
    python(
        """
        deltalake.DeltaTable.create(t, pa.schema([
            ('Other', pa.string()), ('Price', pa.decimal128(12, 4)), ('Big', pa.decimal128(30, 2)),
            ('ID', pa.decimal128(19, 0)), ('Count', pa.decimal128(12, 2)), ('Ratio', pa.float64()), ('unit price', pa.float64()),
            ('Items', pa.list_(pa.struct([('x', pa.int64()), ('y', pa.string()), ('z', pa.int64())])))]))
        """);

    send(
            1,
            "id, -7.05 AS price, -7.5 AS big, 3 AS count, 0.1F AS ratio, 4 AS `UNIT PRICE`,"
                + " array(struct(2 AS Z, 1 AS X)) AS items")
        .run()
        .succeeded();

    assertThat(lines())
        .containsExactly("null|-7.0500|-7.50|0|3.00|0.10000000149011612|4.0|[{x=1, y=null, z=2}]");
    assertThat(actions("metaData")).hasSize(1);
    assertVerified();
  }

  @Test
  void neverRoundsAStoredValueWhenReadingBack() throws Exception {
    python(
        "import decimal\n"
            + "deltalake.write_deltalake(t, pa.table({'price': [decimal.Decimal('7.054')]}))");
    send(1, "7.05 AS price").run().succeeded();

    assertThatThrownBy(() -> pipeline.lines("SELECT * FROM out"))
        .hasMessageContaining("column 'price' holds a value that does not fit DECIMAL(3,2)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          pa.decimal128(5, 0)              | 7.05                 | column 'v' has DECIMAL(3,2) where the table has DECIMAL(5,0)
          pa.float64()                     | 9007199254740993     | column 'v' has BIGINT where the table has DOUBLE
          pa.string()                      | 1                    | column 'v' has INT where the table has STRING
          pa.date32()                      | TIMESTAMP '2024-01-01' | column 'v' has TIMESTAMP where the table has DATE
          pa.struct([('a', pa.binary())])  | struct('x' AS a)     | column 'v.a' has STRING where the table has BINARY
          pa.list_(pa.int32())             | 1                    | column 'v' has INT where the table has ARRAY<INT>
          """)
  void refusesATypeThatWouldChangeAValue(String stored, String value, String message)
      throws Exception {
    python("deltalake.DeltaTable.create(t, pa.schema([('v', " + stored + ")]))");

    assertThat(send(1, "id, " + value + " AS v").run().refused()).contains(message);
    assertThat(files(".*")).hasSize(1);
  }

  @Test
  void refusesToLeaveOutANotNullColumn() throws Exception {
    python("deltalake.DeltaTable.create(t, pa.schema([pa.field('shop', pa.string(), False)]))");

    assertThat(send(1, "id").run().refused()).contains("column 'shop' is NOT NULL");
  }

  @Test
  void rejectsRowsThatBreakNotNullOrALength() throws Exception {
    spark(
        "CREATE TABLE $t (id BIGINT NOT NULL, code VARCHAR(2), s STRUCT<n: INT NOT NULL, tags:"
            + " ARRAY<CHAR(2)>>) USING delta");

    send(
            5,
            "nullif(id, 0) AS id, IF(id = 1, 'abc', 'ü🐦') AS code, struct(CAST(nullif(id, 2) AS"
                + " INT) AS n, array(IF(id = 3, 'a', 'ab')) AS tags) AS s",
            "on_error = 'dead_letter'")
        .run()
        .succeeded();

    python(
        """
        rows = deltalake.DeltaTable(t).to_pyarrow_table().to_pylist()
        assert rows == [{'id': 4, 'code': 'ü🐦', 's': {'n': 4, 'tags': ['ab']}}], rows
        found = deltalake.QueryBuilder().register('t', deltalake.DeltaTable(t)).execute('SELECT s FROM t').read_all()
        assert pa.table(found).column(0).to_pylist() == [{'n': 4, 'tags': ['ab']}]
        """);
    assertThat(deadLetters())
        .containsExactlyInAnyOrder(
            "column 'id' holds a null where the table has NOT NULL",
            "column 'code' holds text of length 3 where the table has VARCHAR(2)",
            "column 's.n' holds a null where the table has NOT NULL",
            "column 's.tags' holds text of length 1 where the table has CHAR(2)");
    assertVerified();
  }

  @Test
  @Tag("long")
  void appendsBesideAChangeFeedDeletionVectorsAndRowTracking() throws Exception {
    spark(
        """
        CREATE TABLE $t (id BIGINT, extra VARIANT) USING delta TBLPROPERTIES ('delta.enableChangeDataFeed' = true,
        'delta.enableDeletionVectors' = true, 'delta.enableRowTracking' = true, 'delta.enableInCommitTimestamps' = true)
        """);
    send(3, "id").run().succeeded();
    spark("DELETE FROM $t WHERE id = 1");
    send(4, "id, 'new' AS added").run().succeeded();

    assertThat(files("deletion_vector.*")).hasSize(1);
    assertThat(pipeline.lines("SELECT * FROM out"))
        .containsExactlyInAnyOrder("0|NULL", "2|NULL", "3|new");
    assertThat(pipeline.verify("out").missing()).isEqualTo(1);
    spark(
        """
        SELECT assert_true(array_sort(collect_list(concat(_change_type, id))) = array('delete1', 'insert0', 'insert1', 'insert2', 'insert3'))
        FROM table_changes('$t', 0)
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {}                                        | {'delta.setTransactionRetentionDuration': 'interval 1 day'} | would expire the sink's receipts
          {}                                        | {'delta.constraints.positive': 'id > 0'}   | CHECK constraint 'positive'
          {}                                        | {'delta.enableTypeWidening': 'false'}   | column 'id' has BIGINT where the table has INT, and delta.enableTypeWidening is false
          {'delta.generationExpression': '1'}       | {}                                         | column 'id' is a generated column
          {'delta.invariants': json.dumps({'expression': {'expression': 'id > 0'}})} | {}        | column 'id' has an invariant
          """)
  void refusesATableWithARuleThatItCannotKeep(String notes, String properties, String message)
      throws Exception {
    python(
        "import json\ndeltalake.DeltaTable.create(t, pa.schema([pa.field('id', pa.int32(), metadata=%s)]), configuration=%s, raise_if_key_not_exists=False)"
            .formatted(notes, properties));

    assertThat(send(1, "id").run().refused()).contains(message);
    assertThat(files(".*")).hasSize(1);
  }

  @Test
  void refusesAFileOrAFolderThatHoldsSomethingElse() throws Exception {
    table = pipeline.write("table/notes.txt", "mine");
    assertThat(send(1, "id").run().refused()).contains("is a file, not a Delta table");

    table = table.getParent();
    assertThat(send(1, "id").run().refused()).contains("is not a Delta table", "'notes.txt'");
    assertThat(files(".*")).containsExactly("notes.txt");
  }
}
