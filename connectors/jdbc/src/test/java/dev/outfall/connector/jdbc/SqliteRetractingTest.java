package dev.outfall.connector.jdbc;

import static dev.outfall.connector.jdbc.Changes.FLOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.ListedRows;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteRetractingTest extends RetractingCase {
  private SqliteFixture database;

  @BeforeEach
  void chooseFile(@TempDir Path folder) {
    database = new SqliteFixture(folder);
    dialect = new SqliteDialect(LocalLocation.of(database.file()));
  }

  @Override
  List<String> sql(String statements) throws Exception {
    return database.sqlite3(statements);
  }

  @Override
  String whatHoldsRowsOneAndTwo() {
    return SqliteModesTest.KEEP_ROW_ONE
        + "CREATE TRIGGER held AFTER DELETE ON subject WHEN old.id = 2 BEGIN SELECT RAISE(FAIL, 'it"
        + " has a child'); END";
  }

  @Test
  void ignoresCollationsAndAColumnNamedRowid() throws Exception {
    sql("CREATE TABLE subject (id INT, name TEXT COLLATE NOCASE, rowid INT DEFAULT 1)");
    followARandomHistory();
  }

  @Test
  void findsRowsOfATableWithoutRowidByItsKey() throws Exception {
    sql(
        """
        CREATE TABLE subject (id INT, name TEXT COLLATE NOCASE, own DEFAULT 0, PRIMARY KEY (own, name COLLATE BINARY)) WITHOUT ROWID;
        INSERT INTO subject VALUES (1, 'ab', 1), (1, 'AB', 1), (2, 'c', 1.5), (2, 'c', X'00'), (2, 'c', '1'), (3, 'c', 1)
        """);
    new Changes()
        .delete(1, "AB")
        .delete(2, "c")
        .delete(2, "c")
        .delete(2, "c")
        .delete(2, "c")
        .upsert(4, "d")
        .commitTo(retracting(COLUMNS));
    assertThat(subject()).containsExactlyInAnyOrder("1|ab|1", "3|c|1", "4|d|0");
  }

  @Test
  void namesTheDeleteThatEndsTheTransaction() throws Exception {
    sql(
        """
        CREATE TABLE subject (id INT, name TEXT); INSERT INTO subject VALUES (2, 'b'), (1, 'a');
        CREATE TRIGGER harsh BEFORE DELETE ON subject WHEN old.id = 2 BEGIN SELECT RAISE(ROLLBACK, 'not two'); END
        """);
    ShardSink sink = retracting(COLUMNS);
    sink.prepare(FLOW);
    try (ShardTransaction transaction = sink.begin(FLOW, 0)) {
      assertThatThrownBy(() -> transaction.write(new ListedRows().delete(1, "a").delete(2, "b")))
          .isInstanceOfSatisfying(
              RowsRefusedException.class, e -> assertThat(e.abortedBy()).hasValue(1));
    }
    assertThat(subject()).hasSize(2);
  }
}
