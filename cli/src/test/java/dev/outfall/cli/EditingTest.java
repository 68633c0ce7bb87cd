package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code validate} foretells of an edit is what {@code run} then does. */
class EditingTest {
  private static final String PIPELINE =
      """
      CREATE SOURCE s (k STRING, v INT) WITH (connector = 'file', path = 'in', format = 'csv');
      CREATE STREAMING TABLE sums AS SELECT DISTINCT k FROM STREAM s;
      CREATE SINK keys FROM sums WITH (connector = 'memory');
      CREATE SINK copy AS SELECT * FROM s WHERE v > 0 WITH (connector = 'jdbc', url = 'jdbc:sqlite:out.db', table = 'one');
      """;

  @TempDir Path folder;

  @Test
  void eachObjectResumesBackfillsOrNeedsAChoice() throws Exception {
    TestPipeline files = new TestPipeline(folder);
    Sqlite database = new Sqlite(folder.resolve("out.db"));
    files.write("pipeline.sql", PIPELINE);
    files.write("in/1.csv", "k,v\na,1\nb,0\n");
    Invocation.of("run", folder).exits(0);

    String edited =
        PIPELINE.replace("v > 0", "v >= 0")
            + "CREATE SINK added FROM s WITH (connector = 'memory');";
    files.write("pipeline.sql", edited);
    assertThat(starts(0))
        .isEqualTo(
            Map.of("sums", "resumes", "keys", "resumes", "copy", "resumes", "added", "backfills"));

    files.write("pipeline.sql", edited.replace("DISTINCT k", "DISTINCT k, v"));
    assertThat(starts(1))
        .isEqualTo(
            Map.of(
                "sums",
                "needs_refresh",
                "keys",
                "needs_refresh",
                "copy",
                "resumes",
                "added",
                "backfills"));
    assertThat(Invocation.of("run", folder).exits(1).err()).contains("--full-refresh sums");

    files.write("pipeline.sql", edited.replace("'one'", "'two'"));
    files.write("in/2.csv", "k,v\nc,0\n");
    assertThat(starts(0)).containsEntry("copy", "target_changed");
    assertThat(Invocation.of("validate", folder).out())
        .contains("--on-change copy=continue|backfill");
    Invocation.of("run", folder).exits(1);
    Invocation.of("run", folder, "--on-change", "copy=sometimes").exits(2);
    Invocation.of("run", folder, "--on-change", "copy=continue").exits(0);

    assertThat(database.run("SELECT k FROM one")).containsExactly("a");
    assertThat(database.run("SELECT k FROM two")).containsExactly("c");
    assertThat(starts(0).values()).containsOnly("resumes");
  }

  private Map<String, String> starts(int status) throws IOException {
    JsonNode report = Invocation.of("validate", folder, "--json").exits(status).json();
    Map<String, String> starts = new HashMap<>();
    for (String kind : List.of("tables", "sinks")) {
      report
          .get(kind)
          .forEach(object -> starts.put(object.get("name").asText(), object.get("start").asText()));
    }
    return starts;
  }
}
