package dev.outfall.connector.jdbc;

import static dev.outfall.connector.jdbc.Changes.FLOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.storage.LocalLocation;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqliteModesTest extends ModesCase {
  static final String KEEP_ROW_ONE =
      "CREATE TRIGGER keep BEFORE DELETE ON subject WHEN old.id = 1 BEGIN SELECT RAISE(IGNORE);"
          + " END;";

  private SqliteFixture database;

  @BeforeEach
  void chooseFile(@TempDir Path folder) {
    database = new SqliteFixture(folder);
    feeder = new Feeder(folder, database);
    dialect = new SqliteDialect(LocalLocation.of(database.file()));
  }

  @Override
  List<String> sql(String statements) throws Exception {
    return database.sqlite3(statements);
  }

  @Override
  String triggerThatKeepsRowOne() {
    return KEEP_ROW_ONE;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TEXT COLLATE NOCASE | STRING        | compares column 'k' by NOCASE
          TEXT COLLATE rtrim  | STRING        | compares column 'k' by RTRIM
          STRING              | STRING        | type STRING, which would merge keys
          REAL                | BIGINT        | type REAL, which would merge keys
          DECIMAL(20,2)       | DECIMAL(20,2) | type DECIMAL(20,2), which would merge keys
          """)
  void refusesAKeyThatTheTableWouldMerge(String column, String type, String message)
      throws Exception {
    sql("CREATE TABLE subject (k " + column + " PRIMARY KEY)");
    assertThat(refusal(() -> upserting("k " + type, "k").prepare(FLOW))).contains(message);
  }

  @Test
  void goesByAnExactIndexOnAColumnThatIgnoresCase() throws Exception {
    sql("CREATE TABLE subject (k TEXT COLLATE NOCASE, name TEXT)");
    JdbcSink sink = upserting("k STRING, name STRING", "k");
    String message = refusal(() -> sink.prepare(FLOW));
    sql(message.substring(message.indexOf("CREATE")));
    new Changes().upsert("ab", "1").upsert("AB", "2").upsert("Ab", "3").commitTo(sink);
    assertThat(new Changes().delete("ab", null).upsert("AB", "4").commitTo(sink)).isEmpty();
    assertThat(subject()).containsExactlyInAnyOrder("AB|4", "Ab|3");
  }

  @Test
  void replacesNoOtherRowThroughAConflictClause() throws Exception {
    sql(
        "CREATE TABLE subject (id INTEGER PRIMARY KEY ON CONFLICT IGNORE, name TEXT UNIQUE ON"
            + " CONFLICT REPLACE); INSERT INTO subject VALUES (1, 'a'), (2, 'b'), (4, 'd')");
    assertThat(
            new Changes()
                .upsert(2, "a")
                .upsert(3, "a")
                .upsert(4, "e")
                .commitTo(upserting(COLUMNS, "id")))
        .containsExactly(
            "0|UNIQUE constraint failed: subject.name", "1|UNIQUE constraint failed: subject.name");
    assertThat(subject()).containsExactly("1|a", "2|b", "4|e");
  }

  @Test
  void leavesOutOfAnOverwriteAllOfARowThatATriggerStops() throws Exception {
    sql(
        """
        CREATE TABLE subject (id INT CHECK (id <> 1), name TEXT);
        CREATE TRIGGER late AFTER INSERT ON subject WHEN new.id = 2 BEGIN SELECT RAISE(FAIL, 'not two'); END;
        CREATE TRIGGER harsh BEFORE INSERT ON subject WHEN new.id = 8 BEGIN SELECT RAISE(ROLLBACK, 'not eight'); END;
        """);
    assertThat(rejectedOfOverwrite(10, "id, 'a' AS name"))
        .containsExactly("1|CHECK constraint failed: id <> 1", "2|not two", "8|not eight");
    assertThat(sql("SELECT id FROM subject ORDER BY id"))
        .containsExactly("0", "3", "4", "5", "6", "7", "9");
  }
}
