package dev.outfall.connector.jdbc;

import static dev.outfall.connector.jdbc.Changes.FLOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.api.sink.Stager;
import dev.outfall.api.source.Slice;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** What upserts, overwrites and clearing do in every database, to the table {@code subject}. */
abstract class ModesCase {
  static final String COLUMNS = "id BIGINT, name STRING";

  Feeder feeder;
  Dialect dialect;

  /** Runs statements with the database's own client, and returns a line for each row. */
  abstract List<String> sql(String statements) throws Exception;

  /** Returns the statements by which a trigger keeps the row with the id 1 from being deleted. */
  abstract String triggerThatKeepsRowOne();

  final JdbcSink upserting(String columns, String... key) {
    return new JdbcSink(dialect, TableName.of("subject"), shape(columns, Mode.UPSERT, key));
  }

  final OverwritingSink overwriting(String columns) {
    return new OverwritingSink(dialect, TableName.of("subject"), shape(columns, Mode.OVERWRITE));
  }

  /** Returns the rows, in order. */
  final List<String> subject() throws Exception {
    return sql("SELECT * FROM subject ORDER BY 1");
  }

  static void overwrite(OverwritingSink sink, Changes... shards) throws Exception {
    sink.prepare(FLOW);
    try (BatchTransaction transaction = sink.begin(FLOW)) {
      Stager stager = transaction.stager(0);
      List<String> staged = new ArrayList<>();
      for (Changes shard : shards) {
        staged.add(stager.stage(staged.size(), shard.rows()));
      }
      transaction.commit(new Receipt(1, 0, 0, 1), staged);
    }
  }

  /** Overwrites with a query of each of this many numbers, and returns its dead letters. */
  final List<String> rejectedOfOverwrite(int rows, String columns) throws Exception {
    return feeder.with("type", "overwrite").groupedBy("id").rejectedOf(rows, columns);
  }

  /** Returns the message and hint with which an action is refused. */
  static String refusal(Failure.Action action) {
    RefusedException refused = catchThrowableOfType(RefusedException.class, action::run);
    assertThat(refused).as("a refusal").isNotNull();
    return refused.getMessage() + "\n" + refused.hint().orElse("");
  }

  private static RowShape shape(String columns, Mode mode, String... key) {
    return new RowShape(StructType.fromDDL(columns), mode, List.of(key));
  }

  @Test
  void followsARandomHistoryOfUpsertsAndDeletes() throws Exception {
    JdbcSink sink = upserting("name STRING, code STRING, id BIGINT", "id", "code");
    List<String> codes = List.of("ab", "AB", "ab ", "", "007", "7");
    Random random = new Random(4);
    Map<String, String> expected = new HashMap<>();
    for (int batch = 0; batch < 8; batch++) {
      List<Integer> keys = new ArrayList<>(IntStream.range(0, 18).boxed().toList());
      Collections.shuffle(keys, random);
      Changes changes = new Changes();
      int deletes = random.nextInt(6);
      int count = deletes + (batch == 5 ? 0 : random.nextInt(12));
      for (int i = 0; i < count; i++) {
        int id = keys.get(i) / codes.size();
        String code = codes.get(keys.get(i) % codes.size());
        String name = random.nextInt(3) == 0 ? null : "n" + random.nextInt(2);
        if (i < deletes) {
          changes.delete(null, code, id);
          expected.remove(id + "|" + code);
        } else {
          changes.upsert(name, code, id);
          expected.put(id + "|" + code, id + "|" + code + "|" + name);
        }
      }
      assertThat(changes.commitTo(sink)).isEmpty();
      assertThat(sql("SELECT id, code, coalesce(name, 'null') FROM subject"))
          .containsExactlyInAnyOrderElementsOf(expected.values());
    }
    assertThat(expected).isNotEmpty();
  }

  @Test
  void setsANullOverADefaultAndKeepsTheTablesOtherColumns() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint UNIQUE, name text DEFAULT 'none', note text DEFAULT"
            + " 'new'); INSERT INTO subject VALUES (1, 'a', 'mine')");
    new Changes().upsert(1, null).upsert(2, null).commitTo(upserting(COLUMNS, "id"));
    assertThat(sql("SELECT id, note FROM subject WHERE name IS NULL ORDER BY id"))
        .containsExactly("1|mine", "2|new");
  }

  @Test
  void keepsAwkwardNamesInAnUpsertAndADelete() throws Exception {
    String columns =
        "`order` STRING, `unit price` STRING, `a.b` STRING, `größe` STRING,"
            + " `t` STRING, `50%? \"{x}\"` STRING, OrderId BIGINT";
    feeder.with("type", "upsert").with("primary_key", "orderid, `a.b`");
    feeder
        .query(
            5,
            columns
                .replaceAll("(`[^`]*`) STRING", "'v' AS $1")
                .replace("OrderId BIGINT", "id % 3 AS OrderId"))
        .run()
        .succeeded();
    feeder.assertVerified();

    new Changes()
        .delete(null, null, "v", null, null, null, 0)
        .upsert("1", "2", "v", "3", "4", "5", 1)
        .commitTo(upserting(columns, "OrderId", "a.b"));
    assertThat(
            sql("SELECT \"OrderId\", \"order\", \"unit price\", \"größe\" FROM subject ORDER BY 1"))
        .containsExactly("1|1|2|3", "2|v|v|v");
  }

  @Test
  void upsertsRowsThatAreAllKey() throws Exception {
    JdbcSink sink = upserting("id BIGINT", "id");
    new Changes().upsert(1).upsert(2).commitTo(sink);
    assertThat(new Changes().delete(1).upsert(2).upsert(3).commitTo(sink)).isEmpty();
    assertThat(subject()).containsExactly("2", "3");
  }

  @Test
  void judgesADeleteOnlyByItsKeyAndSkipsAKeyThatCannotBeStored() throws Exception {
    sql(
        "CREATE TABLE subject (code text PRIMARY KEY, name text NOT NULL);"
            + " INSERT INTO subject VALUES ('a', 'a'), ('b', 'b'), ('\uFFFD', 'stays')");
    byte[] notUtf8 = {(byte) 0xFF};
    assertThat(
            new Changes()
                .delete("a", null)
                .delete(notUtf8, null)
                .delete("b", notUtf8)
                .delete("c\0", null)
                .delete("x".repeat(100_000), null)
                .upsert("d", "d")
                .commitTo(upserting("code STRING, name STRING", "code")))
        .isEmpty();
    assertThat(sql("SELECT name FROM subject")).containsExactlyInAnyOrder("d", "stays");
  }

  @Test
  void findsEachBrokenConstraintOnceAndLetsADeleteFreeAUniqueValue() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint PRIMARY KEY, name text NOT NULL UNIQUE CHECK (name <>"
            + " 'bad')); INSERT INTO subject VALUES (1, 'kept'), (2, 'freed'), (3, 'old');"
            + triggerThatKeepsRowOne());
    assertThat(
            new Changes()
                .delete(1, null)
                .delete(2, null)
                .upsert(0, "freed")
                .upsert(3, "bad")
                .upsert(4, null)
                .upsert(5, "kept")
                .upsert(6, "fine")
                .commitTo(upserting(COLUMNS, "id")))
        .satisfiesExactly(
            bad -> assertThat(bad).isEqualTo("0|" + TableWriter.DELETE_DROPPED),
            bad -> assertThat(bad).startsWith("3|").containsIgnoringCase("check"),
            bad -> assertThat(bad).startsWith("4|").containsIgnoringCase("null"),
            bad -> assertThat(bad).startsWith("5|").containsIgnoringCase("unique"));
    assertThat(subject()).containsExactly("0|freed", "1|kept", "3|old", "6|fine");

    try (ShardTransaction transaction = upserting(COLUMNS, "id").begin(FLOW, 0)) {
      transaction.write(new Changes().delete(6, null).upsert(-1, "fine").rows());
      transaction.commit(new Receipt(1, 1, 0, 1));
    }
    assertThat(subject()).startsWith("-1|fine");
  }

  @Test
  void refusesATableWithNoIndexOnExactlyTheKeyAndGivesTheStatement() throws Exception {
    sql(
        """
        CREATE TABLE subject (id bigint, name text, other text, UNIQUE (id, name, other), UNIQUE (id));
        CREATE INDEX plain ON subject (id, name);
        CREATE UNIQUE INDEX partial ON subject (id, name) WHERE id > 0;
        CREATE UNIQUE INDEX computed ON subject (id, name, lower(other))
        """);
    JdbcSink sink = upserting(COLUMNS, "name", "id");
    String message = refusal(() -> sink.prepare(FLOW));
    assertThat(message).contains("no unique index on exactly the sink's key (\"name\", \"id\")");
    sql(message.substring(message.indexOf("CREATE")));
    new Changes().upsert(1, "a").commitTo(sink);
    assertThat(subject()).containsExactly("1|a|");
    assertThat(refusal(() -> upserting("code STRING", "code").prepare(FLOW)))
        .contains("lacks the key's column 'code'");
  }

  @Test
  void addsAndWidensColumnsOfAnUpsertWithoutSplittingAKey() throws Exception {
    feeder.with("type", "upsert").with("primary_key", "k");
    feeder.query(2, "CAST(id + 0.5 AS DECIMAL(4,1)) AS k, 1 AS n").run().succeeded();
    feeder
        .query(3, "CAST(1.5 AS DECIMAL(9,3)) AS k, 9007199254740993 AS n, 'new' AS added")
        .run()
        .succeeded();
    assertThat(sql("SELECT n, added FROM subject ORDER BY n"))
        .containsExactly("1|", "9007199254740993|new");
    feeder.assertVerified();
  }

  @Test
  void overwritesAtOnceKeepingIndexesAndViews() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint, name text); CREATE UNIQUE INDEX by_id ON subject (id);"
            + " CREATE VIEW names AS SELECT name FROM subject; INSERT INTO subject VALUES (1,"
            + " 'old')");
    OverwritingSink sink = overwriting(COLUMNS);
    sink.prepare(FLOW);
    try (BatchTransaction abandoned = sink.begin(FLOW)) {
      abandoned.stager(0).stage(0, new Changes().upsert(1, "half").rows());
      assertThat(subject()).containsExactly("1|old");
    }
    assertThat(subject()).containsExactly("1|old");
    assertThat(sink.receipts(FLOW)).isEmpty();

    overwrite(sink, new Changes().upsert(1, "a"), new Changes().upsert(2, "b"));
    assertThat(sql("SELECT * FROM names")).containsExactlyInAnyOrder("a", "b");
    assertThat(sink.receipts(FLOW)).hasSize(1);
    overwrite(sink);
    assertThat(subject()).isEmpty();
    sql("DROP INDEX by_id");
  }

  @Test
  void addsAndWidensColumnsOfAnOverwrite() throws Exception {
    overwrite(overwriting("id INT"), new Changes().upsert(1));
    overwrite(overwriting(COLUMNS), new Changes().upsert(9007199254740993L, "a"));
    assertThat(subject()).containsExactly("9007199254740993|a");
  }

  @Test
  void setsAsideBadRowsOfAnOverwriteThatSurvivesACrash() throws Exception {
    sql(
        "CREATE TABLE subject (id bigint, name text NOT NULL); INSERT INTO subject VALUES (9,"
            + " 'old')");
    String columns =
        "id, max(CASE id WHEN 1 THEN NULL WHEN 2 THEN CAST(X'FF' AS STRING) ELSE 'a' END) AS name";
    feeder.with("type", "overwrite").with("on_error", "dead_letter").groupedBy("id");
    feeder.query(4, columns).run(Fault.crash(Step.BEFORE_COMMIT, 1)).failed(Failure.Kind.BUG);
    assertThat(subject()).containsExactly("9|old");
    assertThat(feeder.rejectedOf(4, columns))
        .satisfiesExactly(
            bad -> assertThat(bad).startsWith("1|").contains("name").containsIgnoringCase("null"),
            bad -> assertThat(bad).startsWith("2|column 'name'").containsPattern("UTF-?8"));
    assertThat(subject()).containsExactly("0|a", "3|a");
  }

  @Test
  void clearsRowsButNotReceiptsAndCreatesNothing() throws Exception {
    JdbcSink sink = upserting(COLUMNS, "id");
    sink.clear();
    assertThat(sink.readBack()).isEqualTo(new Slice.Splits(List.of()));

    new Changes().upsert(1, "a").commitTo(sink);
    sql("INSERT INTO subject VALUES (2, 'by hand')");
    overwriting("other DATE").clear();
    assertThat(subject()).isEmpty();
    assertThat(sink.receipts(FLOW)).hasSize(1);

    new Changes().upsert(1, "a").upsert(2, "b").commitTo(sink);
    sql(triggerThatKeepsRowOne());
    assertThat(refusal(sink::clear)).contains("cannot empty table", "trigger");
    assertThat(subject()).containsExactly("1|a", "2|b");
  }
}
