package dev.outfall.connector.console;

import dev.outfall.api.option.Option;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.SinkSuite;
import dev.outfall.testkit.TestPipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;

@Tag("long")
class ConsoleSuiteTest extends SinkSuite {
  @Override
  protected SinkFixture newDestination(TestPipeline pipeline) {
    Screen screen = new Screen();
    pipeline.with(screen);
    return new Printout(screen.tables);
  }

  /** The console sink, with all that it prints kept from one run to the next. */
  private static final class Screen implements SinkConnector {
    private final ConsoleConnector console = new ConsoleConnector();
    private final List<String> tables = new CopyOnWriteArrayList<>();

    @Override
    public String name() {
      return "screen";
    }

    @Override
    public String summary() {
      return console.summary();
    }

    @Override
    public List<Option<?>> options() {
      return console.options();
    }

    @Override
    public Map<Mode, Guarantee> modes() {
      return console.modes();
    }

    @Override
    public Sink create(SinkContext context) {
      ConsoleSink sink = (ConsoleSink) console.create(context);
      return new ConsoleSink(sink.name(), sink.sampler(), tables::add);
    }
  }

  private record Printout(List<String> tables) implements SinkFixture {
    @Override
    public Map<String, String> options() {
      return Map.of("connector", "screen", "truncate", "false", "num_rows", "10000");
    }

    @Override
    public List<Map<String, Object>> rows() {
      List<Map<String, Object>> rows = new ArrayList<>();
      for (String table : tables) {
        List<String[]> lines =
            table
                .lines()
                .filter(line -> line.startsWith("|"))
                .map(line -> line.split(" *\\| *", -1))
                .toList();
        for (String[] cells : lines.subList(1, lines.size())) {
          Map<String, Object> row = new HashMap<>();
          for (int i = 1; i < cells.length - 1; i++) {
            row.put(lines.get(0)[i], cells[i].equals("NULL") ? null : cells[i]);
          }
          rows.add(row);
        }
      }
      return rows;
    }

    @Override
    public List<Map<String, Object>> currentRows(Mode mode) {
      if (mode == Mode.OVERWRITE) {
        return new Printout(tables.subList(tables.size() - 1, tables.size())).rows();
      }
      Map<Object, Map<String, Object>> last = new HashMap<>();
      rows().forEach(row -> last.put(row.get("id"), row));
      last.values().removeIf(row -> "-".equals(row.get("+/-")));
      return List.copyOf(last.values());
    }

    @Override
    public Set<String> ambiguousColumns() {
      // A padded table shows the text NULL like a null, and hides the spaces around a value.
      return Set.of("string", "binary");
    }

    @Override
    public void tamper() {
      tables.replaceAll(table -> table.replace("row 1", "other"));
    }

    @Override
    public void erase() {
      tables.clear();
    }
  }
}
