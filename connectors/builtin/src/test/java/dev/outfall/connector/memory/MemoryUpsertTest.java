package dev.outfall.connector.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.ListedRows;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryUpsertTest {
  private static final FlowId FLOW = new FlowId("pipeline", "sink", "flow");
  private static final String COLUMNS = "id BIGINT, name STRING";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {100, 6})
  void equalsAMapOfTheLastChangedKeysAfterEachBatch(int maxRows) throws Exception {
    MemorySink sink = sink(COLUMNS, maxRows);
    Random random = new Random(maxRows);
    Map<Integer, String> expected = new LinkedHashMap<>();
    for (int batch = 0; batch < 80; batch++) {
      ListedRows[] shards = {new ListedRows(), new ListedRows()};
      int[] ids = random.ints(0, 20).distinct().limit(random.nextInt(8)).sorted().toArray();
      for (int id : ids) {
        expected.remove(id);
        if (random.nextInt(3) == 0) {
          shards[id / 10].delete(id, null);
        } else {
          shards[id / 10].add(id, "ü\n" + batch);
          expected.put(id, "{\"id\":" + id + ",\"name\":\"ü\\n" + batch + "\"}");
        }
      }
      while (expected.size() > maxRows) {
        expected.remove(expected.keySet().iterator().next());
      }

      // Batch numbers start again, as they do after a full refresh.
      ListedRows.commit(sink, FLOW, new Receipt(batch / 30, batch % 30, 0, batch), shards);

      assertThat(lines(sink)).containsExactlyElementsOf(expected.values());
      assertThat(segmentFiles()).hasSameSizeAs(sink.latest().content().segments());
    }
    assertThat(sink.whyIncomplete().isPresent()).isEqualTo(maxRows < 20);
  }

  @Test
  void aKeyIsStillFoundAfterItsTypeHasGrown() throws Exception {
    MemorySink narrow = sink("id STRUCT<n: INT>, name STRING", 10);
    MemorySink wide = sink("id STRUCT<n: DECIMAL(12,2), added STRING>, name STRING", 10);
    commit(narrow, new ListedRows().add(List.of(10), "a").add(List.of(20), "b"));

    commit(
        wide,
        new ListedRows()
            .delete(Arrays.asList(new BigDecimal("10.00"), null), null)
            .add(Arrays.asList(new BigDecimal("20.00"), null), "c"));

    assertThat(lines(wide)).containsExactly("{\"id\":{\"n\":20.00,\"added\":null},\"name\":\"c\"}");
  }

  @Test
  void clearingRemovesTheRowsAndKeepsTheReceipt() throws Exception {
    MemorySink sink = sink(COLUMNS, 1);
    sink.clear();
    assertThat(folder).isEmptyDirectory();
    commit(sink, new ListedRows().add(1, "a").add(2, "b"));

    sink.clear();

    assertThat(lines(sink)).isEmpty();
    assertThat(segmentFiles()).isEmpty();
    assertThat(sink.whyIncomplete()).isEmpty();
    assertThat(sink.receipts(FLOW)).containsValue(new Receipt(1, 0, 0, 1));
  }

  @Test
  void retractingRemovesOneEqualRowForEachDeleteOfAnyShard() throws Exception {
    BatchSink narrow = sink("id INT", 10).retracting();
    ListedRows.commit(
        narrow, FLOW, new Receipt(1, 0, 0, 1), new ListedRows().add(1).add(1).add(1).add(2));
    MemorySink wide = sink("id BIGINT, x DOUBLE", 10);
    ListedRows.commit(
        wide.retracting(),
        FLOW,
        new Receipt(1, 1, 0, 1),
        new ListedRows().add(3, -0.0).add(3, Double.NaN).add(3, 0.5));

    ListedRows.commit(
        wide.retracting(),
        FLOW,
        new Receipt(1, 2, 0, 1),
        new ListedRows().delete(1, null).delete(3, 0.0).delete(2, 0.0).add(4, null),
        new ListedRows().delete(1, null).delete(3, Double.NaN));
    assertThat(lines(wide))
        .containsExactly(
            "{\"id\":1}", "{\"id\":2}", "{\"id\":3,\"x\":0.5}", "{\"id\":4,\"x\":null}");
    assertThat(wide.receipts(FLOW)).containsValue(new Receipt(1, 2, 0, 1));
  }

  private MemorySink sink(String columns, int maxRows) {
    return new MemorySink(
        "sink",
        LocalLocation.of(folder),
        StructType.fromDDL(columns),
        maxRows,
        Mode.UPSERT,
        List.of("id"),
        false);
  }

  private static void commit(MemorySink sink, Rows rows) throws Exception {
    ListedRows.commit(sink, FLOW, new Receipt(1, 0, 0, 1), rows);
  }

  private static List<String> lines(MemorySink sink) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Segment segment : sink.latest().content().segments()) {
      try (InputStream in = segment.open(sink.folder())) {
        lines.addAll(new String(in.readAllBytes(), UTF_8).lines().toList());
      }
    }
    return lines;
  }

  private List<String> segmentFiles() throws IOException {
    return LocalLocation.of(folder).list().stream()
        .map(Location.Entry::name)
        .filter(name -> name.endsWith(".jsonl"))
        .toList();
  }
}
