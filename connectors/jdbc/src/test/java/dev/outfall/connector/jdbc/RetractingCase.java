package dev.outfall.connector.jdbc;

import static dev.outfall.connector.jdbc.Changes.FLOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.testkit.ListedRows;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What retracting does in every database, to the table {@code subject}. */
abstract class RetractingCase {
  static final String COLUMNS = "id BIGINT, name STRING";

  Dialect dialect;

  /** Runs statements with the database's own client, and returns a line for each row. */
  abstract List<String> sql(String statements) throws Exception;

  final JdbcSink appending(String columns) {
    return new JdbcSink(
        dialect,
        TableName.of("subject"),
        new RowShape(StructType.fromDDL(columns), Mode.APPEND, List.of()));
  }

  final ShardSink retracting(String columns) {
    return appending(columns).retracting();
  }

  final List<String> subject() throws Exception {
    return sql("SELECT * FROM subject");
  }

  final void followARandomHistory() throws Exception {
    List<String> names = Arrays.asList("ab", "AB", "ab ", "", null);
    List<String> expected = new ArrayList<>();
    Random random = new Random(5);
    for (int batch = 0; batch < 6; batch++) {
      Changes changes = new Changes();
      for (int i = 0; i < 40; i++) {
        Integer id = random.nextInt(4) == 0 ? null : random.nextInt(3);
        String name = names.get(random.nextInt(names.size()));
        if (i < 4 * batch) {
          changes.delete(id, name);
          expected.remove(id + "|" + name);
        } else {
          changes.upsert(id, name);
          expected.add(id + "|" + name);
        }
      }
      assertThat(changes.commitTo(retracting(COLUMNS))).isEmpty();
      assertThat(
              sql("SELECT coalesce(CAST(id AS text), 'null'), coalesce(name, 'null') FROM subject"))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void removesOneEqualRowForEachDelete() throws Exception {
    followARandomHistory();
  }

  @Test
  void commitsDeletesRowsAndTheReceiptTogether() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint PRIMARY KEY, name text, note text DEFAULT 'new'); INSERT"
            + " INTO subject VALUES (1, 'wrong', 'one'), (2, 'b', 'two')");
    ShardSink sink = retracting(COLUMNS);
    sink.prepare(FLOW);
    try (ShardTransaction abandoned = sink.begin(FLOW, 0)) {
      abandoned.write(new ListedRows().delete(1, "wrong").add(1, "right"));
    }
    assertThat(subject()).containsExactlyInAnyOrder("1|wrong|one", "2|b|two");
    assertThat(sink.receipts(FLOW)).isEmpty();

    new Changes().delete(1, "wrong").upsert(1, "right").commitTo(sink);
    assertThat(subject()).containsExactlyInAnyOrder("1|right|new", "2|b|two");
    assertThat(appending(COLUMNS).receipts(FLOW)).hasSize(1).isEqualTo(sink.receipts(FLOW));
    assertThat(sink.terms()).isEqualTo(appending(COLUMNS).terms());
  }

  @Test
  void comparesValuesAsVerifyDoes() throws Exception {
    String columns =
        "n INT, d DOUBLE, f FLOAT, m MAP<STRING, DOUBLE>, a ARRAY<STRING>, s STRUCT<x:"
            + " DECIMAL(5,2), y: BOOLEAN>, p DECIMAL(30,2), b BINARY, t TIMESTAMP";
    Map<String, Double> map = new TreeMap<>(Map.of("a", -0.0, "bb", 1.5));
    Map<String, Double> reversed = new TreeMap<>(Map.of("a", 0.0, "bb", 1.5)).descendingMap();
    BigDecimal price = new BigDecimal("7.50");
    List<Object> struct = Arrays.asList(price, null);
    List<String> array = Arrays.asList("x", null);
    Changes stored = new Changes();
    for (int n = 0; n < 6; n++) {
      stored.upsert(
          n, n == 0 ? Double.NaN : -0.0, 0.1f, map, array, struct, price, new byte[] {-1}, 1);
    }
    stored.commitTo(appending(columns));

    new Changes()
        .delete(0, Double.NaN, 0.1f, map, array, struct, price, new byte[] {-1}, 1)
        .delete(1, 0.0, 0.1f, reversed, array, struct, price, new byte[] {-1}, 1)
        .delete(2, 0.0, 0.1f, map, List.of("x"), struct, price, new byte[] {-1}, 1)
        .delete(3, 0.0, 0.1f, map, array, List.of(price, false), price, new byte[] {-1}, 1)
        .delete(4, 0.0, 0.1f, map, array, struct, price, new byte[] {-1}, 2)
        .delete(5, null, 0.1f, map, array, struct, price, new byte[] {-1}, 1)
        .commitTo(retracting(columns));
    assertThat(sql("SELECT n FROM subject")).containsExactlyInAnyOrder("2", "3", "4", "5");
  }

  @Test
  void passesOverRowsThatTheColumnsCannotHoldAndIgnoresSpelling() throws Exception {
    sql(
        """
        CREATE TABLE subject (id bigint, s text);
        INSERT INTO subject VALUES (3000000000, '{"a":1}'), (1, 'no JSON'), (1, '{ "b": null, "a": 1 }')
        """);
    new Changes()
        .delete(1, Arrays.asList(1, null))
        .commitTo(retracting("id INT, s STRUCT<a: INT, b: INT>"));
    assertThat(subject()).containsExactlyInAnyOrder("3000000000|{\"a\":1}", "1|no JSON");
  }

  @Test
  void setsAsideARowThatMustStayAndUndoesDeletesWithARefusedWrite() throws Exception {
    sql(
        """
        CREATE TABLE subject (id bigint UNIQUE, name text CHECK (name <> 'bad'));
        INSERT INTO subject VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'c');
        """
            + whatHoldsRowsOneAndTwo());
    assertThat(
            new Changes()
                .delete(1, "a")
                .delete(2, "b")
                .delete(3, "c")
                .upsert(5, "bad")
                .upsert(6, "f")
                .commitTo(retracting(COLUMNS)))
        .satisfiesExactly(
            bad -> assertThat(bad).isEqualTo("0|" + TableWriter.DELETE_DROPPED),
            bad -> assertThat(bad).startsWith("1|").contains("child"),
            bad -> assertThat(bad).startsWith("3|").containsIgnoringCase("check"));
    assertThat(new Changes().delete("c").upsert("bad").commitTo(retracting("name STRING")))
        .hasSize(1);
    assertThat(subject()).containsExactlyInAnyOrder("1|a", "2|b", "6|f");
  }

  /** Returns statements after which deleting the id 1 does nothing, and the id 2 fails. */
  abstract String whatHoldsRowsOneAndTwo();

  @Test
  @Timeout(30)
  void removesManyRowsWithoutAScanForEach() throws Exception {
    sql(
        """
        CREATE TABLE subject (id bigint, name text);
        WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 59999)
        INSERT INTO subject SELECT i / 2, 'x' FROM n
        """);
    Changes changes = new Changes();
    for (int id = 0; id < 30_000; id++) {
      changes.delete(id, "x");
    }

    changes.commitTo(retracting(COLUMNS));

    assertThat(sql("SELECT count(*), count(DISTINCT id) FROM subject"))
        .containsExactly("30000|30000");
  }
}
