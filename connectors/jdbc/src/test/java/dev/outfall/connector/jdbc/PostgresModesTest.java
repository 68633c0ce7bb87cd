package dev.outfall.connector.jdbc;

import static dev.outfall.connector.jdbc.Changes.FLOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.engine.fault.Failure;
import dev.outfall.testkit.server.PostgresServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresModesTest extends ModesCase {
  static final String KEEP_ROW_ONE =
      "CREATE FUNCTION drop_it() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
          + " CREATE TRIGGER keep BEFORE DELETE ON subject FOR EACH ROW WHEN (old.id = 1) EXECUTE"
          + " FUNCTION drop_it();";

  private PostgresServer.Database database;

  @BeforeEach
  void createDatabase(@TempDir Path folder) throws Exception {
    PostgresFixture fixture = PostgresFixture.create();
    database = fixture.database();
    feeder = new Feeder(folder, fixture);
    dialect = new PostgresDialect(PostgresUrl.parse(database.url()).orElseThrow());
  }

  @Override
  List<String> sql(String statements) throws Exception {
    return database.psql(statements);
  }

  @Override
  String triggerThatKeepsRowOne() {
    return KEEP_ROW_ONE;
  }

  @Test
  void writesOnlyRowsThatAreStoredDifferently() throws Exception {
    sql(
        "CREATE EXTENSION citext; CREATE TABLE subject (id bigint PRIMARY KEY, name citext, raw"
            + " json)");
    JdbcSink sink = upserting(COLUMNS + ", raw STRING", "id");
    String big = "{\"a\": \"" + "x".repeat(100_000) + "\"}";
    new Changes().upsert(1, null, big).upsert(2, "a", "{}").upsert(3, "a", "{}").commitTo(sink);
    String first = sql("SELECT DISTINCT xmin::text FROM subject").get(0);
    new Changes().upsert(1, null, big).upsert(2, "A", "{}").upsert(3, "a", "{ }").commitTo(sink);
    assertThat(sql("SELECT id, name, xmin::text = '" + first + "' FROM subject ORDER BY id"))
        .containsExactly("1||t", "2|A|f", "3|a|f");
    assertThat(sql("SELECT relname FROM pg_class WHERE relpersistence = 't'")).isEmpty();
  }

  @Test
  void findsBadKeysAndRowsThatATriggerDrops() throws Exception {
    sql(
        """
        CREATE TABLE subject (code text PRIMARY KEY, name text);
        INSERT INTO subject VALUES ('tidied', 'tidy');
        CREATE FUNCTION judge() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          NEW.name = lower(NEW.name); RETURN CASE WHEN NEW.code <> 'dropped' THEN NEW END; END $$;
        CREATE TRIGGER judge BEFORE INSERT ON subject FOR EACH ROW EXECUTE FUNCTION judge()
        """);
    byte[] noise = new byte[3000];
    new Random(1).nextBytes(noise);
    assertThat(
            new Changes()
                .upsert("a\0", "a")
                .upsert(HexFormat.of().formatHex(noise), "b")
                .upsert("dropped", "c")
                .upsert("tidied", "TIDY")
                .upsert("fine", "d")
                .commitTo(upserting("code STRING, name STRING", "code")))
        .satisfiesExactly(
            bad -> assertThat(bad).startsWith("0|column 'code' holds a NUL"),
            bad -> assertThat(bad).startsWith("1|index row size"),
            bad -> assertThat(bad).isEqualTo("2|" + TableWriter.ROW_DROPPED));
    assertThat(subject()).containsExactly("fine|d", "tidied|tidy");
  }

  @Test
  void deletesFromAPartitionedTableWithEnumsDomainsAndAnIdentity() throws Exception {
    sql(
        """
        CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE DOMAIN word AS text NOT NULL;
        CREATE DOMAIN code AS varchar(2);
        CREATE TABLE subject (id bigint GENERATED ALWAYS AS IDENTITY, mood mood, code code, name word,
          UNIQUE (mood, code, id) INCLUDE (name)) PARTITION BY LIST (mood);
        CREATE TABLE moods PARTITION OF subject DEFAULT
        """);
    JdbcSink sink =
        upserting("id BIGINT, mood STRING, code STRING, name STRING", "id", "mood", "code");
    new Changes().upsert(7, "glad", "ab", "a").upsert(7, "sad", "ab", "b").commitTo(sink);
    assertThat(
            new Changes()
                .delete(7, "cross", "ab", null)
                .delete(7, "glad", "ab", null)
                .delete(7, "sad", "ab ", null)
                .upsert(8, "cross", "ab", "c")
                .commitTo(sink))
        .singleElement()
        .asString()
        .startsWith("3|column 'mood': invalid input value");
    assertThat(subject()).containsExactly("7|sad|ab|b");
  }

  @Test
  void refusesAKeyThatTheTableWouldMergeOrCannotUse() throws Exception {
    sql(
        "CREATE EXTENSION citext; CREATE COLLATION loose (provider = icu, locale ="
            + " 'und-u-ks-level2', deterministic = false)");
    Map<String, String> refusals =
        Map.of(
            "(k citext PRIMARY KEY)", "type citext, which would merge keys",
            "(k jsonb PRIMARY KEY)", "type jsonb, which would merge keys",
            "(k char(5) PRIMARY KEY)", "type character(5), which cannot hold",
            "(k text COLLATE loose PRIMARY KEY)", "a nondeterministic collation",
            "(k text PRIMARY KEY); CREATE UNIQUE INDEX i ON subject (k COLLATE loose)",
                "compares column 'k' by a loose collation",
            "(k varchar); CREATE UNIQUE INDEX i ON subject (k bpchar_pattern_ops)",
                "compares column 'k' by a loose collation or operator class",
            "(k text PRIMARY KEY DEFERRABLE)", "DEFERRABLE",
            "(k text PRIMARY KEY); CREATE RULE r AS ON UPDATE TO subject DO INSTEAD NOTHING",
                "cannot upsert into table");
    for (Map.Entry<String, String> table : refusals.entrySet()) {
      sql("DROP TABLE IF EXISTS subject; CREATE TABLE subject " + table.getKey());
      assertThat(refusal(() -> new Changes().upsert("a").commitTo(upserting("k STRING", "k"))))
          .contains(table.getValue());
    }
    sql("DROP TABLE subject; CREATE TABLE subject (k numeric(5,0) PRIMARY KEY)");
    assertThat(refusal(() -> upserting("k DECIMAL(5,2)", "k").prepare(FLOW)))
        .contains("column 'k'", "numeric(5,0)");
  }

  @Test
  void letsLanesTakeTurnsOnlyWhereTheyCouldDeadlock() throws Exception {
    JdbcSink sink = upserting(COLUMNS, "id");
    sink.prepare(FLOW);
    try (ShardTransaction first = sink.begin(FLOW, 1)) {
      new Changes().upsert(1, "a").writeTo(first);
      new Changes().upsert(2, "b").commitTo(sink);
      first.commit(new Receipt(1, 0, 1, 1));
    }
    sql("CREATE UNIQUE INDEX ON subject (name)");
    FutureTask<List<String>> second =
        new FutureTask<>(() -> new Changes().delete(2, null).upsert(4, "a").commitTo(sink));
    try (ShardTransaction first = sink.begin(FLOW, 1)) {
      new Changes().delete(1, null).writeTo(first);
      new Thread(second).start();
      await().until(() -> !sql("SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
      assertThat(sql("SELECT locktype FROM pg_locks WHERE NOT granted"))
          .containsExactly("advisory");
      first.commit(new Receipt(1, 1, 1, 1));
    }
    assertThat(second.get()).isEmpty();
    assertThat(subject()).containsExactly("4|a");
  }

  @Test
  void showsAnOlderSnapshotTheOldRowsAndKeepsAGrant() throws Exception {
    OverwritingSink sink = overwriting(COLUMNS);
    overwrite(sink, new Changes().upsert(1, "old"));
    sql("GRANT SELECT ON subject TO PUBLIC");
    try (Session reader = new Session(DriverManager.getConnection(database.url()))) {
      reader.connection().setAutoCommit(false);
      reader.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      assertThat(reader.texts("SELECT 1")).hasSize(1);
      overwrite(sink, new Changes().upsert(1, "new"));
      assertThat(reader.texts("SELECT name FROM subject")).containsExactly("old");
      overwrite(sink, new Changes().upsert(1, "newer"));
      assertThat(reader.texts("SELECT name FROM subject")).containsExactly("old");
    }
    assertThat(sql("SELECT name, has_table_privilege('public', 'subject', 'SELECT') FROM subject"))
        .containsExactly("newer|t");
  }

  @Test
  void setsAsideEachRowOfAnOverwriteThatBreaksAConstraintEvenADeferredOne() throws Exception {
    sql(
        """
        CREATE TABLE shops (shop bigint PRIMARY KEY); INSERT INTO shops VALUES (1);
        CREATE TABLE subject (id bigint CHECK (id <> 1), code bigint UNIQUE DEFERRABLE,
          shop bigint REFERENCES shops DEFERRABLE INITIALLY DEFERRED);
        CREATE FUNCTION judge() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not three''; END';
        CREATE CONSTRAINT TRIGGER judge AFTER INSERT ON subject INITIALLY DEFERRED FOR EACH ROW
          WHEN (new.id = 3) EXECUTE FUNCTION judge();
        INSERT INTO subject VALUES (9, 9, 1)
        """);
    String columns = "id, least(id, 5) AS code, IF(id = 2, 7, 1) AS shop";
    feeder.with("type", "overwrite").groupedBy("id");
    assertThat(feeder.query(7, columns).run().refused())
        .contains("\"id\":1", "subject_id_check", "on_error = 'dead_letter'");
    assertThat(subject()).containsExactly("9|9|1");

    assertThat(rejectedOfOverwrite(7, columns))
        .satisfiesExactly(
            bad -> assertThat(bad).startsWith("1|").contains("subject_id_check"),
            bad -> assertThat(bad).startsWith("2|").contains("subject_shop_fkey"),
            bad -> assertThat(bad).isEqualTo("3|not three"),
            bad -> assertThat(bad).matches("[56]\\|duplicate key.*"));
    assertThat(sql("SELECT code FROM subject ORDER BY code")).containsExactly("0", "4", "5");
  }

  @Test
  void setsAsideTheOrphansOfAnOverwriteButNoRowWhoseParentComesLater() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint PRIMARY KEY CHECK (id <> 3), parent bigint REFERENCES"
            + " subject)");
    String columns = "id, nullif(id + 1, 9) AS parent";
    feeder.with("type", "overwrite").with("on_error", "dead_letter").groupedBy("id");
    String refusal = feeder.query(9, columns).run().refused();
    sql(refusal.substring(refusal.indexOf("ALTER TABLE")));

    assertThat(rejectedOfOverwrite(9, columns))
        .map(bad -> bad.replaceAll("\\|.*subject_([a-z]+)_.*", "|$1"))
        .containsExactly("0|parent", "1|parent", "2|parent", "3|id");
    assertThat(subject()).containsExactly("4|5", "5|6", "6|7", "7|8", "8|");
  }

  @Test
  void stopsAnOverwriteThatIsRefusedForNoSingleRow() throws Exception {
    sql(
        """
        CREATE TABLE subject (id bigint); CREATE TABLE audit (id bigint);
        INSERT INTO subject VALUES (9);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN INSERT INTO audit VALUES (1); RETURN NULL; END';
        CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''closed''; END';
        CREATE TRIGGER note AFTER DELETE ON subject EXECUTE FUNCTION note();
        CREATE CONSTRAINT TRIGGER veto AFTER INSERT ON audit INITIALLY DEFERRED FOR EACH ROW
          EXECUTE FUNCTION veto()
        """);
    feeder.with("type", "overwrite").with("on_error", "dead_letter").groupedBy("id");
    assertThat(feeder.query(2, "id").run().refused()).contains("blames no single row: closed");
    assertThat(sql("SELECT id FROM subject")).containsExactly("9");
  }

  @Test
  void overwritesAReferencedTableOnlyWhereNoOtherRowSuffers() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint PRIMARY KEY, name text); INSERT INTO subject VALUES (1,"
            + " 'old')");
    String child =
        "DROP TABLE IF EXISTS child; CREATE TABLE child (id bigint REFERENCES subject %s); INSERT"
            + " INTO child VALUES (1)";
    Failure.Action keepingOne =
        () -> overwrite(overwriting(COLUMNS), new Changes().upsert(1, "new"));
    sql(child.replace("%s", "ON DELETE CASCADE"));
    assertThat(refusal(keepingOne)).contains("foreign key child_id_fkey of table child");
    sql(child.replace("%s", ""));
    assertThat(refusal(keepingOne)).contains("cannot empty table", "child_id_fkey");
    sql(child.replace("%s", "DEFERRABLE"));
    keepingOne.run();
    assertThat(refusal(() -> overwrite(overwriting(COLUMNS))))
        .contains("keeps its old rows", "child_id_fkey");
    assertThat(sql("SELECT name FROM subject JOIN child USING (id)")).containsExactly("new");
  }
}
