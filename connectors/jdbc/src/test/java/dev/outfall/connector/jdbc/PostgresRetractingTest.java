package dev.outfall.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.OutageException;
import dev.outfall.testkit.server.PostgresServer;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PostgresRetractingTest extends RetractingCase {
  private PostgresServer.Database database;

  @BeforeEach
  void createDatabase() throws Exception {
    database = PostgresFixture.create().database();
    dialect = new PostgresDialect(PostgresUrl.parse(database.url()).orElseThrow());
  }

  @Override
  List<String> sql(String statements) throws Exception {
    return database.psql(statements);
  }

  @Override
  String whatHoldsRowsOneAndTwo() {
    return PostgresModesTest.KEEP_ROW_ONE
        + "CREATE TABLE child (id bigint REFERENCES subject (id)); INSERT INTO child VALUES (2)";
  }

  @Test
  void tellsApartRowsAtTheSamePlaceInTwoPartitions() throws Exception {
    sql(
        """
        CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE TABLE subject (id bigint, name text COLLATE loose) PARTITION BY LIST (id);
        CREATE TABLE zero PARTITION OF subject FOR VALUES IN (0);
        CREATE TABLE one PARTITION OF subject FOR VALUES IN (1);
        CREATE TABLE others PARTITION OF subject DEFAULT
        """);
    followARandomHistory();
  }

  @Test
  void keepsARowThatAnotherSessionChangesMeanwhile() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint, name text); INSERT INTO subject VALUES (1, 'a'), (2,"
            + " 'b')");
    FutureTask<List<String>> retraction =
        new FutureTask<>(
            () -> new Changes().delete(1, "a").delete(2, "b").commitTo(retracting(COLUMNS)));
    try (OpenTable rival = dialect.lockLane(TableName.of("subject"), "rival")) {
      rival.session().execute("UPDATE subject SET name = 'mended' WHERE id = 1");
      new Thread(retraction).start();
      await()
          .until(
              () ->
                  !sql("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND"
                          + " wait_event = 'transactionid'")
                      .isEmpty());
      rival.commit();
    }
    assertThatThrownBy(retraction::get).hasCauseInstanceOf(OutageException.class);
    assertThat(subject()).containsExactlyInAnyOrder("1|mended", "2|b");
  }
}
