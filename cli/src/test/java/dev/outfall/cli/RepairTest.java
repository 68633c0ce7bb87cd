package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outfall.engine.Run;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.verify.Repair;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.TestPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepairTest {
  @TempDir Path folder;

  private static String sink(String name, String input, String options) {
    return "CREATE SINK %s %s WITH (connector = 'jdbc', url = 'jdbc:sqlite:out.db', table = '%s'%s);\n"
        .formatted(name, input, name, options);
  }

  private Sqlite database() {
    return new Sqlite(folder.resolve("out.db"));
  }

  private static Map<String, String> verdicts(JsonNode report) {
    Map<String, String> verdicts = new TreeMap<>();
    for (JsonNode sink : report.get("sinks")) {
      verdicts.put(
          sink.get("name").asText(),
          Stream.of("verdict", "missing", "unexpected", "changed")
              .map(field -> sink.get(field).asText())
              .collect(Collectors.joining(" ")));
    }
    return verdicts;
  }

  @Test
  @Tag("long")
  void namesAndMendsRowsFromTablesAndHashesOnceTheBatchesAreGone() throws Exception {
    Files.writeString(
        folder.resolve("pipeline.sql"),
        """
        SET outbox.retention = '0 seconds';
        CREATE SOURCE orders (id INT, shop STRING, amount INT) WITH (connector = 'file', path = 'in', format = 'csv', max_files_per_batch = 1);
        CREATE STREAMING TABLE paid AS SELECT * FROM STREAM orders;
        CREATE MATERIALIZED VIEW revenue AS SELECT shop, sum(amount) AS total FROM paid GROUP BY shop;
        """
            + sink("copy", "AS SELECT shop, amount FROM STREAM paid WHERE amount > 0", "")
            + sink("direct", "FROM orders", "")
            + sink("latest", "FROM orders", ", type = 'upsert', primary_key = 'shop'")
            + sink("totals", "FROM revenue", ", type = 'upsert'")
            + sink("report", "FROM revenue", ", type = 'overwrite'"));
    TestPipeline files = new TestPipeline(folder);
    files.write("in/1.csv", "id,shop,amount\n1,a,10\n2,a,10\n3,b,5\n");
    files.write("in/2.csv", "id,shop,amount\n4,c,7\n5,b,6\n6,a,0\n");
    Invocation.of("run", folder).exits(0);
    JsonNode status = Invocation.of("status", folder, "--json").json().get("sinks");
    database()
        .run(
            """
            DELETE FROM copy WHERE shop = 'a'; UPDATE copy SET amount = 70 WHERE shop = 'c'; INSERT INTO copy VALUES ('b', 5);
            DELETE FROM direct WHERE id = 1;
            UPDATE latest SET amount = 99 WHERE shop = 'b';
            UPDATE totals SET total = 0 WHERE shop = 'a'; DELETE FROM totals WHERE shop = 'b'; INSERT INTO totals VALUES ('z', 1);
            UPDATE report SET total = 0 WHERE shop = 'c';
            """);

    JsonNode found = Invocation.of("verify", folder, "--json").exits(1).json();
    assertThat(verdicts(found))
        .isEqualTo(
            Map.of(
                "copy",
                "differs 3 2 0",
                "direct",
                "differs null null null",
                "latest",
                "differs 1 1 1",
                "totals",
                "differs 2 2 1",
                "report",
                "differs 1 1 1"));
    assertThat(found.at("/sinks/2/changed_rows").toString().replace("\\", ""))
        .contains("\"delivered\":null", "\"amount\":99");
    assertThat(found.at("/sinks/3/missing_rows/0").asText())
        .isEqualTo("{\"shop\":\"b\",\"total\":11}");
    assertThat(found.at("/sinks/3/unexpected_rows/0").asText())
        .isEqualTo("{\"shop\":\"z\",\"total\":1}");

    assertThat(Invocation.of("verify", folder, "--repair").exits(1).out())
        .contains(
            "copy: restored 3, removed 0; 2 unexpected rows were not removed: add --remove",
            "direct: restored 0, removed 0; rows of which no copy is kept",
            "totals: restored 2, removed 0",
            "report: restored 1, removed 0",
            "latest: changed to {\"id\":5,\"shop\":\"b\",\"amount\":99}");
    assertThat(database().run("SELECT * FROM totals ORDER BY 1"))
        .containsExactly("a|20", "b|11", "c|7", "z|1");
    assertThat(database().run("SELECT count(*) FROM copy")).containsExactly("7");

    assertThat(
            verdicts(
                Invocation.of("verify", folder, "--repair", "--remove", "--json").exits(1).json()))
        .containsEntry("copy", "ok 0 0 0")
        .containsEntry("totals", "ok 0 0 0")
        .containsEntry("report", "ok 0 0 0");
    assertThat(Invocation.of("status", folder, "--json").json().get("sinks")).isEqualTo(status);

    files.write("in/3.csv", "id,shop,amount\n7,b,1\n");
    Invocation.of("run", folder).exits(0);
    assertThat(database().run("SELECT * FROM copy ORDER BY 1, 2"))
        .containsExactly("a|10", "a|10", "b|1", "b|5", "b|6", "c|7");
    assertThat(database().run("SELECT * FROM totals UNION ALL SELECT * FROM report ORDER BY 1"))
        .containsExactly("a|20", "a|20", "b|12", "b|12", "c|7", "c|7");
    Invocation.of("verify", folder, "--remove").exits(2);
  }

  @Test
  void anInterruptedRepairRestoresEachRowOnceWithItsRandomValue() throws Exception {
    database().run("CREATE TABLE copy (id INTEGER PRIMARY KEY, token TEXT)");
    TestPipeline pipeline =
        new TestPipeline(folder)
            .sql(
                "CREATE SOURCE numbers WITH (connector = 'numbers', rows = '${ROWS}', batch = 5,"
                    + " shard = 5);"
                    + sink("copy", "AS SELECT id, uuid() AS token FROM numbers", ""));
    pipeline.set("ROWS", 10).run().succeeded();
    List<String> delivered = database().run("SELECT * FROM copy ORDER BY id");
    database().run("DELETE FROM copy WHERE id IN (2, 7); UPDATE copy SET token = 'x' WHERE id = 4");

    assertThat(pipeline.repair(false))
        .singleElement()
        .satisfies(
            result -> {
              assertThat(result.restored()).isEqualTo(2);
              assertThat(result.detail()).contains("would not take {\"id\":4,", "add --remove");
            });
    assertThat(pipeline.lines("SELECT count(*) FROM dead_letters")).containsExactly("0");
    for (Step step : List.of(Step.AFTER_SHARDS, Step.AFTER_MANIFEST, Step.AFTER_COMMIT)) {
      Fault crash = Fault.crash(step, 1);
      assertThatThrownBy(
              () ->
                  pipeline
                      .run(Run.Extent.PENDING, crash, run -> run.repairing(new Repair(true)))
                      .succeeded())
          .hasMessageContaining("injected crash");
      assertThat(crash.fired()).as("%s", step).isTrue();
    }
    assertThat(pipeline.repair(true)).isEmpty();
    assertThat(database().run("SELECT * FROM copy ORDER BY id")).isEqualTo(delivered);

    pipeline.set("ROWS", 12).run().succeeded();
    assertThat(pipeline.verify("copy").verdict()).isEqualTo(Verdict.Result.OK);
    assertThat(pipeline.status("copy").committed()).isEqualTo(12);
  }

  @Test
  void theBatchesThatAreLeftNameARowWhenTheDigestShowsThatNoOtherDiffers() throws Exception {
    String sql =
        "CREATE SOURCE numbers WITH (connector = 'numbers', rows = '${ROWS}', batch = 5, shard ="
            + " 5);"
            + sink("copy", "FROM numbers", "");
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.sql("SET outbox.retention = '0 seconds';" + sql).set("ROWS", 5).run().succeeded();
    pipeline.sql(sql).set("ROWS", 10).run().succeeded();

    database().run("DELETE FROM copy WHERE id = 8");
    assertThat(pipeline.verify("copy"))
        .extracting(Verdict::missing, Verdict::unexpected, Verdict::missingRows)
        .containsExactly(1L, 0L, List.of("{\"id\":8}"));
    database().run("DELETE FROM copy WHERE id = 1; INSERT INTO copy VALUES (77)");
    assertThat(pipeline.verify("copy"))
        .extracting(Verdict::missing, Verdict::unexpected, Verdict::missingRows)
        .containsExactly(null, null, List.of("{\"id\":8}"));

    pipeline.repair(true);
    assertThat(database().run("SELECT id FROM copy ORDER BY id"))
        .containsExactly("0", "2", "3", "4", "5", "6", "7", "8", "9", "77");
  }
}
