package dev.outfall.benchmarks.destination;

import static java.util.Objects.requireNonNull;

import dev.outfall.benchmarks.data.DataFolder;
import dev.outfall.benchmarks.data.DataSet;
import dev.outfall.benchmarks.data.Tally;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A Delta table in a run's folder, read with delta-rs.
 *
 * @param commits how many must have added rows
 */
public record DeltaTable(Path folder, DataSet expected, int commits) implements Destination {
  /** Returns the first row of a query whose columns are whole numbers. */
  public static List<Long> numbers(Path table, String query) throws IOException {
    return PythonReaders.delta(table, query).stream()
        .limit(1)
        .flatMap(row -> row.values().stream())
        .map(value -> (Long) requireNonNull(value))
        .toList();
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("table", folder.toString());
  }

  @Override
  public void check() throws IOException {
    int adding = 0;
    for (Path entry : DataFolder.list(folder.resolve("_delta_log"))) {
      if (entry.getFileName().toString().matches("\\d+\\.json")
          && Files.readString(entry).contains("{\"add\":")) {
        adding++;
      }
    }
    Destination.expect(commits + " commits", adding + " commits");
    List<Long> found = numbers(folder, Tally.query("t", "CAST(created_at AS BIGINT) / 1000"));
    Destination.expect(
        expected.tally(),
        new Tally(
            found.get(0),
            numbers(folder, "SELECT count(DISTINCT id) FROM t").get(0),
            found.get(1)));
  }
}
