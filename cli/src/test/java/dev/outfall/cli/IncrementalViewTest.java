package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.status.Status;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Feeds seeded histories of inserts, updates and deletes to views, and after each step compares
 * each with plain Spark's answer over rows that Outfall never saw. The properties {@code steps} and
 * {@code seed} make a campaign of it.
 */
class IncrementalViewTest {
  private static final int STEPS = Integer.getInteger("steps", 3);
  private static final long SEED = Long.getLong("seed", 1);
  private static final String COLUMNS = "id INT, g INT, n INT, d DECIMAL(6,2), f DOUBLE";

  /**
   * The tables l and r change in every way, and a only grows. A name that starts with "whole" is
   * recomputed.
   */
  private static final Map<String, String> VIEWS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry(
                  "filtered",
                  "SELECT g, n * 2 AS twice, -f AS negated, map('n', n) AS m FROM l WHERE n > 0"
                      + " ORDER BY g"),
              Map.entry(
                  "united",
                  "SELECT g, explode(array(n, n)) AS n FROM l UNION ALL SELECT g, d FROM a UNION"
                      + " ALL SELECT 7, 7"),
              Map.entry(
                  "joined",
                  "SELECT l.id, r.id AS other, l.n + x.n AS n FROM l JOIN r ON l.g = r.g JOIN l x"
                      + " ON x.g <=> r.n"),
              Map.entry(
                  "outer_joined",
                  "SELECT l.id, r.n FROM r RIGHT JOIN l ON l.g = r.g AND r.n > 0 LEFT ANTI JOIN a"
                      + " ON a.id = l.id AND a.n = l.n"),
              Map.entry(
                  "summed",
                  "SELECT g, count(*) AS c, sum(n) AS s, avg(d) AS mean, avg(n) FILTER (WHERE d >"
                      + " 1) AS some FROM l GROUP BY g HAVING count(n) < 3"),
              Map.entry(
                  "extremes",
                  "SELECT l.g % 2 AS odd, min(r.n) AS least, sum(r.f) AS f FROM l JOIN r USING (id)"
                      + " GROUP BY ALL"),
              Map.entry("total", "SELECT count(*) AS c, max(d) AS most, avg(f) AS f FROM a"),
              Map.entry(
                  "unmerged",
                  "SELECT g, count(DISTINCT n) AS c, median(n) AS middle,"
                      + " sort_array(collect_list(d)) AS all FROM r GROUP BY ROLLUP (g)"),
              Map.entry(
                  "nested",
                  "WITH once AS (SELECT DISTINCT g, n FROM r) SELECT c, count(*) AS groups FROM"
                      + " once JOIN summed USING (g) GROUP BY c"),
              Map.entry(
                  "ranked",
                  "SELECT * FROM (SELECT id, g, rank() OVER (PARTITION BY g ORDER BY n) AS place"
                      + " FROM l) WHERE place < 3"),
              Map.entry(
                  "whole_top",
                  "SELECT id, n FROM l WHERE g IN (SELECT g FROM r) ORDER BY n, id LIMIT 3")));

  private final Random random = new Random(SEED);
  private final Map<String, Map<Integer, String>> tables =
      Map.of("l", new HashMap<>(), "r", new HashMap<>(), "a", new HashMap<>());

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void eachViewEqualsItsQueryAndEachSinkItsView(@TempDir Path folder) throws Exception {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .sql(
                """
                CREATE SOURCE l (%1$s) WITH (connector = 'file', path = 'l', type = 'debezium', primary_key = 'id');
                CREATE SOURCE r (%1$s) WITH (connector = 'file', path = 'r', type = 'debezium', primary_key = 'id');
                CREATE SOURCE a (%1$s) WITH (connector = 'file', path = 'a', format = 'json');
                CREATE SINK to_sqlite FROM summed WITH (connector = 'jdbc', url = 'jdbc:sqlite:out.db', type = 'upsert', on_error = 'dead_letter');
                CREATE SINK to_memory FROM joined WITH (connector = 'memory', type = 'overwrite');
                CREATE SINK to_events FROM ranked WITH (connector = 'file', path = 'events', type = 'debezium');
                """
                        .formatted(COLUMNS)
                    + VIEWS.entrySet().stream()
                        .map(
                            view ->
                                "CREATE MATERIALIZED VIEW %s AS %s;\n"
                                    .formatted(view.getKey(), view.getValue()))
                        .collect(Collectors.joining()));

    for (int step = 0; step < STEPS; step++) {
      pipeline.write("l/" + step + ".json", changes("l"));
      // A join must also be right when only one side has changed.
      if (step % 3 != 2) {
        pipeline.write("r/" + step + ".json", changes("r"));
        pipeline.write("a/" + step + ".json", additions());
      }
      pipeline.run().succeeded();

      Map<String, String> compared = new TreeMap<>();
      VIEWS.keySet().forEach(view -> compared.put(view, view));
      Map<String, String> found = new TreeMap<>(compared);
      compared.putAll(
          Map.of(
              "to_sqlite",
              "(SELECT * FROM summed WHERE g IS NOT NULL)",
              "to_memory",
              "joined",
              "to_events",
              "ranked"));
      found.putAll(
          Map.of(
              "to_sqlite",
              "to_sqlite",
              "to_memory",
              "to_memory",
              "to_events",
              "(SELECT after.* FROM to_events WHERE op <> 'd' EXCEPT ALL SELECT before.* FROM"
                  + " to_events WHERE op <> 'c')"));
      assertThat(pipeline.lines(spelled(found)))
          .as("step %s of seed %s", step, SEED)
          .containsExactlyInAnyOrderElementsOf(
              oracle().sql(spelled(compared)).as(Encoders.STRING()).collectAsList());
      for (Status.TableStatus view : pipeline.status().tables()) {
        if (step > 0 && !view.refresh().reason().contains("it is new")) {
          assertThat(view.refresh().incremental())
              .as("%s", view)
              .isEqualTo(!view.name().startsWith("whole"));
        }
      }
    }

    Status before = pipeline.status();
    assertThat(before.tables()).noneMatch(view -> view.refresh().reason().contains("it is new"));
    pipeline.run().succeeded();
    assertThat(pipeline.status().tables())
        .as("after a run with no new input")
        .isEqualTo(before.tables());
    assertThat(pipeline.engine().verify())
        .allMatch(verdict -> verdict.verdict() == Verdict.Result.OK);
  }

  private static String spelled(Map<String, String> relations) {
    return relations.entrySet().stream()
        .map(
            one ->
                "SELECT concat('%s ', to_json(struct(*))) FROM %s"
                    .formatted(one.getKey(), one.getValue()))
        .collect(Collectors.joining(" UNION ALL "));
  }

  private SparkSession oracle() {
    SparkSession spark = SharedSpark.session().newSession();
    tables.forEach(
        (name, rows) -> {
          Dataset<Row> parsed =
              spark
                  .read()
                  .schema(COLUMNS)
                  .json(spark.createDataset(List.copyOf(rows.values()), Encoders.STRING()));
          spark
              .createDataFrame(parsed.collectAsList(), parsed.schema())
              .createOrReplaceTempView(name);
        });
    Stream.concat(Stream.of("summed"), VIEWS.keySet().stream())
        .distinct()
        .forEach(view -> spark.sql(VIEWS.get(view)).createOrReplaceTempView(view));
    return spark;
  }

  private String changes(String table) {
    StringBuilder events = new StringBuilder();
    for (int i = 0; i < 8; i++) {
      int id = random.nextInt(10);
      String before = tables.get(table).remove(id);
      String after = before != null && random.nextInt(3) == 0 ? null : row(id);
      if (after != null) {
        tables.get(table).put(id, after);
      }
      events.append(
          "{\"before\":%s,\"after\":%s,\"op\":\"%s\"}\n"
              .formatted(before, after, before == null ? "c" : after == null ? "d" : "u"));
    }
    return events.toString();
  }

  private String additions() {
    Map<Integer, String> rows = tables.get("a");
    return IntStream.range(0, 3)
        .mapToObj(i -> rows.computeIfAbsent(rows.size(), unused -> row(random.nextInt(10))))
        .collect(Collectors.joining("\n"));
  }

  /** The fractions add up exactly in any order. */
  private String row(int id) {
    return "{\"id\":%s,\"g\":%s,\"n\":%s,\"d\":%s,\"f\":%s}"
        .formatted(
            id,
            oneOf(null, 0, 1, 2),
            oneOf(null, -1, 0, 1, 2, 2),
            oneOf(null, "0.01", "7.05", "3"),
            oneOf(null, "0.0", "0.5", "-2.25"));
  }

  private Object oneOf(Object... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
