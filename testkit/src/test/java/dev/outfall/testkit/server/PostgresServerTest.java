package dev.outfall.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PostgresServerTest {
  @Test
  void keepsItsDataAndAddressOverARestart() throws Exception {
    PostgresServer server = PostgresServer.shared();
    PostgresServer.Database database = server.newDatabase();
    database.psql("CREATE TABLE t AS SELECT 1 AS id, 'größe' AS name");

    server.stop();
    assertThatThrownBy(() -> database.psql("SELECT 1")).hasMessageContaining("refused");
    server.start();

    assertThat(database.psql("SELECT * FROM t")).containsExactly("1|größe");
    assertThat(server.newDatabase().psql("SELECT to_regclass('t') IS NULL")).containsExactly("t");
  }
}
