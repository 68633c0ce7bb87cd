package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.Receipt;
import dev.outfall.testkit.ListedRows;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class DeltaRetractingTest extends DirectTest {
  private DeltaSink appending(String columns) {
    return new DeltaSink(
        "out",
        root(),
        StructType.fromDDL(columns),
        new SinkLayout(List.of()),
        Writing.APPEND,
        () -> session);
  }

  private static String rows(String values) {
    return "SELECT bigint(a), string(b), c FROM VALUES " + values + " AS t(a, b, c)";
  }

  @Test
  void removesOneEqualRowForEachDeleteAndTellsTheChangeFeed() throws Exception {
    python(
        """
        rows = pa.table({'id': [1, 1, 1, None, 2, 2], 'part': ['a', 'a', 'a', None, 'b', 'B'], 'own': [7, 7, 7, 8, 9, 10]})
        deltalake.write_deltalake(t, rows, partition_by=['part'], configuration={'delta.enableChangeDataFeed': 'true'})
        """);
    DeltaSink appending = appending("id BIGINT, part STRING");
    BatchSink sink = appending.retracting();
    sink.prepare(FLOW);

    commit(
        sink,
        rows("(1, 'a', true), (null, null, true), (9, 'a', true), (3, 'c', false)"),
        rows("(1, 'a', true), (2, 'b', true), (2, 'b', true)"));
    assertThat(lines()).containsExactlyInAnyOrder("1|a|7", "2|B|10", "3|c|null");
    assertThat(changeFeed(1, "id, part, own, _change_type"))
        .containsExactlyInAnyOrder(
            "1|a|7|delete",
            "1|a|7|delete",
            "null|null|8|delete",
            "2|b|9|delete",
            "3|c|null|insert");
    assertThat(files("_delta_log/.*json")).hasSize(2);
    assertThat(files(".*keys-.*parquet")).isEmpty();
    assertThat(appending.receipts(FLOW)).isEqualTo(Map.of(0, new Receipt(1, 0, 0, 1)));
  }

  @Test
  void comparesValuesAsVerifyDoes() throws Exception {
    DeltaSink appending =
        appending("n INT, d DOUBLE, m MAP<STRING, ARRAY<FLOAT>>, s STRUCT<x: DOUBLE>");
    appending.prepare(FLOW);
    Map<String, List<Float>> map =
        new TreeMap<>(Map.of("a", List.of(-0f), "b", List.of(Float.NaN)));
    Map<String, List<Float>> reversed =
        new TreeMap<>(Map.of("a", List.of(0f), "b", List.of(Float.NaN))).descendingMap();
    List<Double> empty = Collections.singletonList(null);
    ListedRows.commit(
        appending,
        FLOW,
        nextReceipt(),
        new ListedRows()
            .add(0, Double.NaN, map, empty)
            .add(1, -0.0, map, List.of(-0.0))
            .add(2, 0.0, map, empty)
            .add(3, 0.0, map, empty)
            .add(4, null, map, empty));

    ListedRows.commit(
        appending.retracting(),
        FLOW,
        nextReceipt(),
        new ListedRows()
            .delete(0, Double.NaN, map, empty)
            .delete(1, 0.0, reversed, List.of(0.0))
            .delete(2, 0.0, map, null)
            .delete(3, 0.0, Map.of("a", List.of(0f)), empty)
            .delete(4, 0.0, map, empty));
    assertThat(lines("SELECT n FROM t")).containsExactlyInAnyOrder("2", "3", "4");
  }

  @Test
  void refusesATableThatIsAppendOnly() throws Exception {
    python(
        "deltalake.write_deltalake(t, pa.table({'id': [1]}), configuration={'delta.appendOnly':"
            + " 'true'})");
    DeltaSink appending = appending("id BIGINT");
    appending.prepare(FLOW);
    assertThatThrownBy(() -> appending.retracting().prepare(FLOW))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("delta.appendOnly");
    assertThatThrownBy(() -> appending.retracting().begin(FLOW))
        .isInstanceOf(RefusedException.class);
  }
}
