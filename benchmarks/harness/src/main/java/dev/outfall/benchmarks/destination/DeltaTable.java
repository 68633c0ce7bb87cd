package dev.outfall.benchmarks.destination;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.outfall.benchmarks.data.DataFolder;
import dev.outfall.benchmarks.data.DataSet;
import dev.outfall.benchmarks.data.Order;
import dev.outfall.benchmarks.data.Tally;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A Delta table in a run's folder, read with delta-rs.
 *
 * @param commits how many must have added rows
 */
public record DeltaTable(Path folder, DataSet expected, int commits) implements Destination {
  /** The SQL of delta-rs would take several times as long to sum up the rows. */
  private static final String EXPORT =
      """
      import pyarrow.csv
      table = deltalake.DeltaTable(args[0]).to_pyarrow_table()
      table = table.set_column(7, "created_at", table["created_at"].cast(pa.int64()))
      plain = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
      pyarrow.csv.write_csv(table, args[1], plain)
      """;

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
    Path lines = folder.resolveSibling("rows.csv");
    PythonReaders.run(EXPORT, folder.toString(), lines.toString());
    Tally.Counter found = new Tally.Counter();
    try (Stream<String> rows = Files.lines(lines)) {
      rows.map(DeltaTable::parse).forEach(found::add);
    }
    Destination.expect(expected.tally(), found.tally());
  }

  private static Order parse(String line) {
    String[] values = line.split(",", -1);
    return new Order(
        Long.parseLong(values[0]),
        Integer.parseInt(values[1]),
        new BigDecimal(values[2]).movePointRight(2).longValueExact(),
        NumberInput.parseDouble(values[3], true),
        values[4],
        values[5],
        Boolean.parseBoolean(values[6]),
        Long.parseLong(values[7]) / 1000);
  }
}
