package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.testkit.TestPipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Feeds seeded changes out of order, with ties and nulls, and compares with applying them one by
 * one.
 */
@Tag("long")
class AutoCdcTest {
  private record Change(int id, int sequence, boolean deletes, Integer a, Integer b) {}

  @Test
  void anyOrderGivesWhatTheRightOrderWould(@TempDir Path folder) throws Exception {
    String flow =
        "CREATE STREAMING TABLE %1$s; CREATE FLOW into_%1$s AS AUTO CDC INTO %1$s FROM s KEYS (id)"
            + " %2$s APPLY AS DELETE WHEN gone SEQUENCE BY seq COLUMNS id, a, b STORED AS SCD TYPE"
            + " %3$s;";
    TestPipeline pipeline =
        new TestPipeline(folder)
            .sql(
                "CREATE SOURCE s (id INT, seq INT, gone BOOLEAN, a INT, b INT) WITH (connector ="
                    + " 'file', path = 'in', format = 'json', max_files_per_batch = 1);"
                    + flow.formatted("latest", "", 1)
                    + flow.formatted("patched", "IGNORE NULL UPDATES", 1)
                    + flow.formatted("history", "", 2)
                    + flow.formatted("patched_history", "IGNORE NULL UPDATES", 2));
    Random random = new Random(Long.getLong("seed", 1));
    List<Change> all = new ArrayList<>();

    for (int file = 0; file < 4; file++) {
      List<Change> some =
          Stream.generate(
                  () ->
                      new Change(
                          random.nextInt(60),
                          random.nextInt(8),
                          random.nextInt(5) == 0,
                          value(random),
                          value(random)))
              .limit(100)
              .toList();
      all.addAll(some);
      pipeline.write(
          "in/" + file + ".json",
          some.stream()
              .map(
                  one ->
                      "{\"id\":%s,\"seq\":%s,\"gone\":%s,\"a\":%s,\"b\":%s}\n"
                          .formatted(one.id, one.sequence, one.deletes, one.a, one.b))
              .collect(Collectors.joining()));
      if (file % 2 == 1) {
        pipeline.run().succeeded();
        for (boolean patches : List.of(false, true)) {
          List<String> history = history(all, patches);
          assertThat(pipeline.lines("SELECT * FROM " + (patches ? "patched_history" : "history")))
              .containsExactlyInAnyOrderElementsOf(history);
          assertThat(pipeline.lines("SELECT * FROM " + (patches ? "patched" : "latest")))
              .containsExactlyInAnyOrderElementsOf(
                  history.stream()
                      .filter(row -> row.endsWith("NULL"))
                      .map(row -> row.replaceFirst("\\|\\d+\\|NULL$", ""))
                      .toList());
        }
      }
    }
  }

  private static Integer value(Random random) {
    return random.nextInt(3) == 0 ? null : random.nextInt(2);
  }

  private static List<String> history(List<Change> changes, boolean patches) {
    List<String> rows = new ArrayList<>();
    changes.stream()
        .collect(Collectors.groupingBy(Change::id))
        .forEach(
            (id, ofKey) -> {
              // The row after each sequence. The sort is stable, so a later change of one sequence
              // is applied later.
              Map<Integer, String> states = new TreeMap<>();
              Integer a = null;
              Integer b = null;
              for (Change change :
                  ofKey.stream().sorted(Comparator.comparing(Change::sequence)).toList()) {
                a = change.deletes ? null : patches && change.a == null ? a : change.a;
                b = change.deletes ? null : patches && change.b == null ? b : change.b;
                states.put(
                    change.sequence,
                    change.deletes ? "" : (id + "|" + a + "|" + b).toUpperCase(Locale.ROOT));
              }
              String current = "";
              int since = 0;
              for (Map.Entry<Integer, String> state : states.entrySet()) {
                if (!state.getValue().equals(current)) {
                  if (!current.isEmpty()) {
                    rows.add(current + "|" + since + "|" + state.getKey());
                  }
                  current = state.getValue();
                  since = state.getKey();
                }
              }
              if (!current.isEmpty()) {
                rows.add(current + "|" + since + "|NULL");
              }
            });
    return rows;
  }
}
