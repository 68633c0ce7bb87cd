package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaCommitTest extends TableTest {
  private static final FlowId FLOW = new FlowId("p", "s", "f");

  @Test
  void commitsBesideAnotherProgramsAppend() throws Exception {
    Fault foreign =
        Fault.at(
            Step.BEFORE_COMMIT,
            1,
            () -> python("deltalake.write_deltalake(t, pa.table({'id': [-1]}), mode='append')"));

    assertThat(send(2, "id").run(foreign).succeeded().warnings()).isEmpty();
    assertThat(lines()).containsExactlyInAnyOrder("-1", "0", "1");
  }

  @Test
  void checksRowsAgainWhenTheTableGainsARuleDuringAWrite() throws Exception {
    Fault constraint =
        Fault.at(
            Step.BEFORE_COMMIT,
            1,
            () -> python("deltalake.DeltaTable(t).alter.add_constraint({'positive': 'id > 0'})"));

    assertThat(send(2, "id").run(constraint).refused()).contains("CHECK constraint 'positive'");
    assertThat(lines()).isEmpty();
  }

  @Test
  void failsIfTheReceiptChangedEvenToALowerBatch() throws Exception {
    DeltaSink sink = preparedSink();
    BatchTransaction slow = sink.begin(FLOW);
    Receipt rival = new Receipt(Long.MAX_VALUE, 1, 0, Long.MAX_VALUE - 1);
    sink.begin(FLOW).commit(rival, List.of());

    assertThatThrownBy(() -> slow.commit(new Receipt(2, 5, 0, 3), List.of()))
        .hasMessageContaining("same flow");
    assertThat(sink.receipts(FLOW)).isEqualTo(Map.of(0, rival));
  }

  @Test
  void failsIfTheTableWasMadeAnew() throws Exception {
    BatchTransaction stale = preparedSink().begin(FLOW);
    LocalLocation.of(table).delete();
    DeltaSink sink = preparedSink();

    assertThatThrownBy(() -> stale.commit(new Receipt(1, 0, 0, 1), List.of()))
        .hasMessageContaining("altered or deleted");
    assertThat(sink.receipts(FLOW)).isEmpty();
  }

  @Test
  void losesNoCommitAmongRacingFlows() throws Exception {
    List<FlowId> flows =
        IntStream.range(0, 4).mapToObj(i -> new FlowId("p", "s", "f" + i)).toList();
    ExecutorService threads = Executors.newFixedThreadPool(flows.size());
    try {
      for (Future<DeltaSink> done :
          threads.invokeAll(
              flows.stream()
                  .<Callable<DeltaSink>>map(flow -> () -> commitBatches(flow, 6))
                  .toList())) {
        done.get();
      }
    } finally {
      threads.shutdown();
    }

    assertThat(actions("metaData")).hasSize(1);
    assertThat(actions("txn")).hasSize(4 * 6 * 4);
    for (FlowId flow : flows) {
      assertThat(preparedSink().receipts(flow)).isEqualTo(Map.of(0, new Receipt(7, 5, 0, 95)));
    }
  }

  @Test
  void refusesAReceiptOfANewerFormat() throws Exception {
    DeltaSink sink = commitBatches(FLOW, 1);
    python(
        """
        newer = deltalake.CommitProperties(app_transactions=[deltalake.Transaction('outfall.p.s.f.format', 2)])
        deltalake.write_deltalake(t, pa.table({'id': [1]}), mode='append', commit_properties=newer)
        """);

    assertThatThrownBy(() -> sink.receipts(FLOW))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("newer Outfall");
  }

  @Test
  void keepsReceiptsThroughItsOwnAndOthersCheckpoints() throws Exception {
    python(
        """
        deltalake.DeltaTable.create(t, pa.schema([('id', pa.int64()), ('odd', pa.bool_())]), partition_by=['odd'],
            configuration={'delta.checkpointInterval': '3', 'delta.logRetentionDuration': 'interval 0 seconds'})
        """);
    String columns = "id, nullif(id % 2 = 1, false) AS odd";
    sendInBatches(3, 1, columns).run().succeeded();
    assertThat(files("_delta_log/.*"))
        .map(name -> name.replaceFirst(".*/0*", ""))
        .containsExactly("3.checkpoint.parquet", "3.crc", "3.json", "_last_checkpoint");

    sendInBatches(4, 1, columns).run().succeeded();
    python(
        """
        deltalake.DeltaTable(t).optimize.compact()
        deltalake.DeltaTable(t).create_checkpoint()
        deltalake.DeltaTable(t).cleanup_metadata()
        """);
    assertThat(actions("txn")).isEmpty();
    sendInBatches(5, 1, columns).run().succeeded();

    assertThat(lines()).containsExactlyInAnyOrder("0|null", "1|true", "2|null", "3|true", "4|null");
    assertVerified();
  }

  @Test
  void commitsEvenIfTheCheckpointFails() throws Exception {
    python(
        """
        deltalake.DeltaTable.create(t, pa.schema([('id', pa.int64())]),
            configuration={'delta.checkpointInterval': '1', 'delta.deletedFileRetentionDuration': 'nonsense'})
        """);

    assertThat(send(1, "id").run().succeeded().warnings()).isEmpty();

    assertThat(lines()).containsExactly("0");
    assertThat(files(".*(checkpoint|tmp).*")).isEmpty();
  }

  @Test
  void writesOneFileForEachBatchAndNothingWhenIdle() throws Exception {
    sendInBatches(60, 2, "id").run().succeeded();
    List<String> before = files(".*");

    try (TestPipeline.Running idle = pipeline.start()) {
      await().during(Duration.ofSeconds(2)).until(() -> files(".*").equals(before));
      idle.stop().succeeded();
    }

    assertThat(lines("SELECT count(*), sum(id) FROM t")).containsExactly("60|1770");
    assertThat(files("[^/]*")).hasSize(30);
    assertThat(files("_delta_log/.*json")).hasSize(31);
    assertThat(files("_delta_log/.*checkpoint.parquet")).hasSize(3);
  }

  @Test
  void readsBackATableThatWasMadeAnewInAnAwkwardFolder() throws Exception {
    table = table.resolveSibling("größe 50% #1 [a]@v0");
    send(1, "id").run().succeeded();
    assertThat(pipeline.lines("SELECT * FROM out")).containsExactly("0");

    LocalLocation.of(table).delete();
    assertThat(pipeline.lines("SELECT * FROM out")).isEmpty();
    LocalLocation.of(pipeline.storage()).delete();
    send(1, "id + 7 AS id").run().succeeded();

    assertThat(pipeline.lines("SELECT * FROM out")).containsExactly("7");
  }

  @Test
  void roundsBoundsOutwards() throws Exception {
    String prefix = "ü".repeat(32);
    send(
            3,
            """
            nullif(id, 1) AS id, concat(repeat('ü', 32), id) AS text, timestamp_micros(id * 1500 - 1) AS ts,
            struct(CAST(id - 1 AS DECIMAL(30,8)) AS d) AS s, id = 2 AS flag, array(id) AS list
            """)
        .run()
        .succeeded();

    assertThat(actions("add").get(0).get("stats").asText())
        .isEqualTo(
            """
            {"numRecords":3,\
            "minValues":{"id":0,"text":"%1$s","ts":"1969-12-31T23:59:59.999Z","s":{"d":-1.00000000}},\
            "maxValues":{"id":2,"text":"%1$s%2$c","ts":"1970-01-01T00:00:00.003Z","s":{"d":1.00000000}},\
            "nullCount":{"id":1,"text":0,"ts":0,"s":{"d":0},"flag":0}}\
            """
                .formatted(prefix, Character.MAX_CODE_POINT));
    String filter = " WHERE flag AND text = '" + prefix + "2' AND ts > '1970-01-01T00:00:00.002Z'";
    assertThat(lines("SELECT id FROM t" + filter)).containsExactly("2");
    spark("SELECT assert_true(count(*) = 1) FROM $t" + filter + " AND s.d = 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "IF(id = 1, double('NaN'), id)",
        "IF(id = 0, float('-Infinity'), float(id))",
        "make_date(9999 + id, 1, 1)"
      })
  void givesNoBoundsToAFileWithAValueThatHasNone(String value) throws Exception {
    send(3, "id, " + value + " AS v").run().succeeded();

    assertThat(actions("add").get(0).get("stats").asText())
        .isEqualTo("{\"numRecords\":3,\"nullCount\":{\"id\":0,\"v\":0}}");
    python(
        """
        table = deltalake.DeltaTable(t)
        last = table.to_pyarrow_table()['v'][2]
        assert table.to_pyarrow_table(filters=[('v', '=', last)]).num_rows == 1
        """);
  }

  private DeltaSink commitBatches(FlowId flow, int count) throws Exception {
    DeltaSink sink = preparedSink();
    for (int batch = 0; batch < count; batch++) {
      sink.begin(flow).commit(new Receipt(7, batch, 0, 100 - batch), List.of());
    }
    return sink;
  }

  private DeltaSink preparedSink() throws IOException {
    DeltaSink sink =
        new DeltaSink(
            "out",
            LocalLocation.of(table),
            StructType.fromDDL("id BIGINT"),
            new SinkLayout(List.of()),
            Writing.APPEND,
            SharedSpark::session);
    sink.prepare(FLOW);
    return sink;
  }
}
