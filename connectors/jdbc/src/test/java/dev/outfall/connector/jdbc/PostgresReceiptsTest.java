package dev.outfall.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PostgresReceiptsTest extends PostgresCase {
  private static final Receipt FIRST = new Receipt(Long.MAX_VALUE, 0, 1, 9007199254740993L);
  private static final Receipt SECOND = new Receipt(Long.MAX_VALUE, 1, 0, 7);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private JdbcSink sink;

  @BeforeEach
  void createTable() throws Exception {
    sink = sink("subject", "id BIGINT");
    sink.prepare(FLOW);
  }

  @AfterEach
  void endThreads() {
    threads.shutdownNow();
  }

  @Test
  void keepsOneRowForEachTableFlowAndLane() throws Exception {
    FlowId awkward = new FlowId("Größe\0", "it's", "subject");
    JdbcSink neighbour = sink("other", "id BIGINT");
    neighbour.prepare(FLOW);
    commit(sink, FLOW, 0, FIRST);
    commit(sink, FLOW, 0, SECOND);
    commit(sink, FLOW, 1, FIRST);
    commit(sink, awkward, 0, FIRST);
    commit(neighbour, FLOW, 2, FIRST);
    assertThat(sink.receipts(FLOW)).isEqualTo(Map.of(0, SECOND, 1, FIRST));
    assertThat(sink.receipts(awkward)).isEqualTo(Map.of(0, FIRST));
    assertThat(database.psql("SELECT count(*) FROM _outfall_receipts")).containsExactly("4");
  }

  @Test
  void makesARivalWaitAndThenShowsItTheNewReceipt() throws Exception {
    database.psql(
        "ALTER DATABASE " + database.name() + " SET default_transaction_isolation = serializable");
    Future<Optional<Receipt>> rival;
    try (ShardTransaction first = sink.begin(FLOW, 0)) {
      rival = threads.submit(() -> commit(sink, FLOW, 0, SECOND));
      await().until(() -> !database.psql("SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
      assertThat(commit(sink, FLOW, 1, FIRST)).isEmpty();
      assertThatThrownBy(
              () ->
                  database.psql("SET lock_timeout = 50; ALTER TABLE subject ALTER id TYPE float8"))
          .hasMessageContaining("lock timeout");
      first.commit(FIRST);
    }
    assertThat(rival.get()).contains(FIRST);
  }

  @Test
  void commitsNothingOverAReceiptThatChanged() throws Exception {
    commit(sink, FLOW, 0, FIRST);
    try (ShardTransaction transaction = sink.begin(FLOW, 0)) {
      database.psql("UPDATE _outfall_receipts SET batch = 5");
      assertThatThrownBy(() -> transaction.commit(SECOND)).isInstanceOf(OutageException.class);
    }
    assertThat(database.psql("SELECT batch FROM _outfall_receipts")).containsExactly("5");
  }

  @Test
  void startsAgainInEitherWayThatItsTermsGive() throws Exception {
    commit(sink, FLOW, 0, FIRST);
    database.psql("DROP TABLE subject");
    assertThat(sink.receipts(FLOW)).isEmpty();
    assertThatThrownBy(() -> sink.begin(FLOW, 0)).isInstanceOf(OutageException.class);
    sink.prepare(FLOW);
    assertThat(commit(sink, FLOW, 0, FIRST)).isEmpty();

    String advice = sink("Public.Subject", "id BIGINT").terms().howToReset();
    assertThat(advice).startsWith("drop the table Public.Subject");
    database.psql(advice.substring(advice.indexOf("DELETE")));
    assertThat(sink.receipts(FLOW)).isEmpty();
  }

  @Test
  void refusesANewerFormat() throws Exception {
    commit(sink, FLOW, 0, FIRST);
    database.psql("UPDATE _outfall_receipts SET format_version = 2");
    assertThatThrownBy(() -> sink.receipts(FLOW))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("version 2");
  }

  @Test
  void preparesBesideOthersThatDoTheSame() throws Exception {
    List<Callable<Void>> prepares = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      JdbcSink racing = sink("fresh.t" + i % 2, "id BIGINT, c" + i % 4 + " INT");
      prepares.add(
          () -> {
            racing.prepare(FLOW);
            return null;
          });
    }
    for (Future<Void> prepare : threads.invokeAll(prepares)) {
      prepare.get();
    }
    assertThat(
            database.psql(
                "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE"
                    + " table_name IN ('t0', 't1')"))
        .containsExactlyInAnyOrder("t0.id", "t0.c0", "t0.c2", "t1.id", "t1.c1", "t1.c3");
  }

  /** Returns the receipt that was there before. */
  private static Optional<Receipt> commit(JdbcSink sink, FlowId flow, int lane, Receipt receipt)
      throws Exception {
    try (ShardTransaction transaction = sink.begin(flow, lane)) {
      transaction.commit(receipt);
      return transaction.receipt();
    }
  }
}
