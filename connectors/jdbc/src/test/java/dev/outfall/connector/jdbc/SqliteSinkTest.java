package dev.outfall.connector.jdbc;

import static dev.outfall.connector.jdbc.Feeder.column;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.source.Slice;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.TestPipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqliteSinkTest {
  private static final FlowId FLOW = new FlowId("test", "subject", "subject");

  private SqliteFixture database;
  private Feeder feeder;

  @BeforeEach
  void chooseFile(@TempDir Path folder) {
    database = new SqliteFixture(folder);
    feeder = new Feeder(folder, database);
  }

  @Test
  void storesValuesInTheirDocumentedForms() throws Exception {
    feeder
        .query(
            1,
            "true AS b, 7.05 AS d, double('NaN') AS f, concat('a', chr(0), 'b') AS s, TIMESTAMP"
                + " '2024-03-31T02:30:00Z' AS t, map('k', array(1)) AS m")
        .run()
        .succeeded();
    assertThat(database.sqlite3("SELECT b, quote(d), quote(f), hex(s), t, m FROM subject"))
        .containsExactly("1|'7.05'|'NaN'|610062|2024-03-31T02:30:00Z|{\"k\":[1]}");
    feeder.assertVerified();
  }

  @Test
  void setsAsideEachValueThatAnAffinityWouldChange() throws Exception {
    database.sqlite3(
        "CREATE TABLE Subject (ID INT, amount DECIMAL(10,2), ratio DOUBLE, code STRING, day DATE,"
            + " digits VARCHAR(9), whole NUMERIC)");
    String columns =
        String.join(
            ", ",
            "id",
            column("amount", "7.05", "12345678901234567.89", "9007199254740993"),
            column("ratio", "5L", "5", "9007199254740993", "9007199254740992"),
            column("code", "'7a'", "''", "''", "' 007'", "'1e5'", "'0x10'"),
            "DATE '2024-03-10' AS day, 9007199254740993 AS digits, 5D AS whole");
    assertThat(feeder.rejectedOf(6, columns))
        .satisfiesExactly(
            letter ->
                assertThat(letter)
                    .startsWith(
                        "1|column 'amount' holds 12345678901234567.89, which SQLite would round"),
            letter ->
                assertThat(letter)
                    .startsWith(
                        "2|column 'ratio' holds 9007199254740993, which SQLite would round"),
            letter ->
                assertThat(letter)
                    .startsWith("3|column 'code' holds text that SQLite would turn into a number"),
            letter -> assertThat(letter).startsWith("4|column 'code'"));
    assertThat(
            database.sqlite3(
                "SELECT id, amount, CAST(ratio AS INT), code, day, digits, whole FROM subject"))
        .containsExactly(
            "0|7.05|5|7a|2024-03-10|9007199254740993|5",
            "5|9007199254740993|9007199254740992|0x10|2024-03-10|9007199254740993|5");
  }

  @Test
  void losesNoRowToAKeyAConflictClauseOrATrigger() throws Exception {
    database.sqlite3(
        """
        CREATE TABLE subject (
          key INTEGER PRIMARY KEY ON CONFLICT REPLACE, id INT CHECK (id <> 5),
          code TEXT UNIQUE ON CONFLICT IGNORE, name TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'none');
        CREATE TRIGGER skip BEFORE INSERT ON subject WHEN new.id = 6 BEGIN SELECT RAISE(IGNORE); END;
        CREATE TRIGGER late AFTER INSERT ON subject WHEN new.id = 7 BEGIN SELECT RAISE(FAIL, 'not seven'); END;
        CREATE TRIGGER harsh BEFORE INSERT ON subject WHEN new.id = 8 BEGIN SELECT RAISE(ROLLBACK, 'not (8)'); END;
        """);
    String columns =
        "id, CASE id WHEN 1 THEN NULL WHEN 2 THEN 0 ELSE id END AS key, concat('c', IF(id = 3, 0,"
            + " id)) AS code, IF(id = 4, NULL, 'n') AS name";
    assertThat(feeder.rejectedOf(10, columns))
        .containsExactly(
            "1|column 'key' is null, which an INTEGER PRIMARY KEY cannot hold",
            "2|UNIQUE constraint failed: subject.key",
            "3|UNIQUE constraint failed: subject.code",
            "4|NOT NULL constraint failed: subject.name",
            "5|CHECK constraint failed: id <> 5",
            "6|a trigger on the table dropped the row",
            "7|not seven",
            "8|not (8)");
    assertThat(database.sqlite3("SELECT * FROM subject")).containsExactly("0|0|c0|n", "9|9|c9|n");
  }

  @Test
  void leavesKeysDefaultsAndTriggersToTheTable() throws Exception {
    database.sqlite3(
        """
        CREATE TABLE shops (shop TEXT PRIMARY KEY);
        CREATE TABLE subject (key INTEGER NOT NULL PRIMARY KEY, id INT, shop TEXT NOT NULL DEFAULT 'main', next INT NOT NULL AS (id + 1)) STRICT;
        CREATE TRIGGER note AFTER INSERT ON subject BEGIN INSERT OR IGNORE INTO shops VALUES (new.shop); END;
        """);
    feeder.query(2, "id, true AS added").run().succeeded();
    assertThat(database.sqlite3("SELECT * FROM subject, shops"))
        .containsExactly("1|0|main|1|1|main", "2|1|main|2|1|main");
    feeder.assertVerified();
  }

  @Test
  void readsAStoredValueThatDoesNotFitAsADifference() throws Exception {
    feeder.query(1, "1 AS n, 7.05 AS amount, 0.5F AS f, true AS b, 'a' AS s").run().succeeded();
    database.sqlite3(
        """
        INSERT INTO subject (n) VALUES (4294967297), (1.5), ('one');
        INSERT INTO subject (amount) VALUES ('7.051');
        INSERT INTO subject (f) VALUES (0.1);
        INSERT INTO subject (b) VALUES (2);
        INSERT INTO subject (s) VALUES (X'61');
        """);
    var verdict = feeder.verify();
    assertThat(List.of(verdict.missing(), verdict.unexpected())).containsExactly(0L, 7L);
    assertThat(verdict.unexpectedRows()).contains("row 3: column 'n': 1.5 does not fit INT");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CREATE TABLE subject (f TEXT) | column 'f' of table "subject" has type TEXT, which cannot hold every DOUBLE
          CREATE TABLE subject (s BIGINT) | column 's' of table "subject" has type BIGINT, which cannot hold every STRING
          CREATE TABLE subject (shop TEXT NOT NULL) | column 'shop' of table "subject" is NOT NULL
          CREATE TABLE subject (n INT, f REAL AS (n)) | column 'f' of table "subject" is generated
          create view subject AS SELECT 1.0 AS f | is not an ordinary table
          """)
  void refusesATableThatCannotTakeTheRows(String definition, String message) throws Exception {
    database.sqlite3(definition);
    assertThatThrownBy(() -> sink().prepare(FLOW))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(message);
  }

  @Test
  void refusesAColumnBeyondTheLimit() throws Exception {
    database.sqlite3(
        IntStream.range(0, 2000)
            .mapToObj(i -> "c" + i)
            .collect(joining(", ", "CREATE TABLE subject (", ")")));
    assertThatThrownBy(() -> sink().prepare(FLOW))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("cannot add column 'f'", "too many columns");
  }

  @Test
  void refusesAFileThatIsNoDatabase() throws Exception {
    new TestPipeline(database.folder()).write(database.file().toString(), "id,name\n".repeat(100));
    assertThatThrownBy(() -> sink().receipts(FLOW))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("is not a SQLite database");
  }

  @ParameterizedTest
  @CsvSource({
    "url, jdbc:sqlite::memory:, in memory",
    "url, jdbc:sqlite:file::memory:, in memory",
    "url, jdbc:sqlite:, in memory",
    "url, jdbc:sqlite:file:a.db?mode=memory, takes no parameters",
    "table, sales.orders, no schema 'sales'",
    "table, SQLite_orders, for itself",
    "table, _outfall_receipts, holds the receipts"
  })
  void refusesATargetThatCannotKeepRows(String option, String value, String message)
      throws Exception {
    assertThat(feeder.with(option, value).query(1, "id").problems())
        .singleElement()
        .asString()
        .contains(message);
  }

  @Test
  void createsNothingWhenItOnlyLooks() throws Exception {
    assertThat(sink().receipts(FLOW)).isEmpty();
    assertThat(sink().readBack()).isEqualTo(new Slice.Splits(List.of()));
    assertThatThrownBy(() -> sink().begin(FLOW, 0)).isInstanceOf(OutageException.class);
    assertThat(database.folder()).isEmptyDirectory();
  }

  @Test
  void forgetsTheReceiptsOfADroppedTable() throws Exception {
    feeder.query(2, "id").run().succeeded();
    assertThat(sink().receipts(FLOW)).hasSize(1);
    database.sqlite3("DROP TABLE subject");
    assertThat(sink().receipts(FLOW)).isEmpty();
    sink().prepare(FLOW);
    assertThat(sink().receipts(FLOW)).isEmpty();
  }

  @Test
  void letsTwoSinksShareAFile() throws Exception {
    String with = "WITH (connector = 'jdbc', url = '" + database.options().get("url") + "');";
    String sql =
        "CREATE SOURCE numbers WITH (connector = 'numbers', rows = 2000, batch = 1000, shard ="
            + " 100);CREATE SINK one FROM numbers "
            + with
            + "CREATE SINK two AS SELECT -id AS id FROM numbers "
            + with;
    assertThat(new TestPipeline(database.folder()).sql(sql).run().succeeded().warnings()).isEmpty();
    assertThat(
            database.sqlite3(
                "SELECT count(*), sum(id) FROM one UNION ALL SELECT count(*), sum(id) FROM two"))
        .containsExactly("2000|1999000", "2000|-1999000");
  }

  private JdbcSink sink() {
    return new JdbcSink(
        new SqliteDialect(LocalLocation.of(database.file())),
        TableName.of("subject"),
        new RowShape(StructType.fromDDL("f DOUBLE, s STRING"), Mode.APPEND, List.of()));
  }
}
