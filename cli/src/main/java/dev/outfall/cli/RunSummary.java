package dev.outfall.cli;

import dev.outfall.api.sink.Guarantee;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.status.Status;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.formats.encode.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one run has added to the counts. */
record RunSummary(List<SourceCounts> sources, List<TableCounts> tables, List<SinkCounts> sinks) {
  /**
   * Rows are all that it holds.
   *
   * @param refresh null unless it is a view that this run refreshed
   */
  record TableCounts(
      String name,
      long rows,
      long written,
      long rejected,
      Status.@Nullable RefreshStatus refresh) {}

  record SourceCounts(String name, long read, long rejected) {}

  /** Pending is all that still waits, whichever run sealed it. */
  record SinkCounts(
      String name, @Nullable Guarantee guarantee, long committed, long rejected, long pending) {}

  static RunSummary between(Status before, Status after) {
    List<SourceCounts> sources = new ArrayList<>();
    for (Status.SourceStatus now : after.sources()) {
      Optional<Status.SourceStatus> then =
          before.sources().stream().filter(source -> source.name().equals(now.name())).findFirst();
      SourceCounts most = new SourceCounts(now.name(), 0, 0);
      for (Map.Entry<FlowFolder, Manifest.Input> flow : now.byFlow().entrySet()) {
        Optional<Manifest.Input> earlier = then.map(source -> source.byFlow().get(flow.getKey()));
        long read = flow.getValue().read() - earlier.map(Manifest.Input::read).orElse(0L);
        if (read > most.read()) {
          most =
              new SourceCounts(
                  now.name(),
                  read,
                  flow.getValue().rejected() - earlier.map(Manifest.Input::rejected).orElse(0L));
        }
      }
      sources.add(most);
    }
    List<SinkCounts> sinks = new ArrayList<>();
    for (Status.SinkStatus now : after.sinks()) {
      Optional<Status.SinkStatus> then =
          before.sinks().stream().filter(sink -> sink.name().equals(now.name())).findFirst();
      sinks.add(
          new SinkCounts(
              now.name(),
              now.guarantee(),
              now.committed() - then.map(Status.SinkStatus::committed).orElse(0L),
              now.rejected() - then.map(Status.SinkStatus::rejected).orElse(0L),
              now.pending()));
    }
    return new RunSummary(
        sources, after.tables().stream().map(now -> between(before, now)).toList(), sinks);
  }

  private static TableCounts between(Status before, Status.TableStatus now) {
    Status.TableStatus then =
        before.tables().stream()
            .filter(table -> table.name().equals(now.name()))
            .findFirst()
            .orElseThrow();
    return new TableCounts(
        now.name(),
        now.rows(),
        now.written() - then.written(),
        now.rejected() - then.rejected(),
        Objects.equals(now.refresh(), then.refresh()) ? null : now.refresh());
  }

  long rejected() {
    return sources.stream().mapToLong(SourceCounts::rejected).sum()
        + tables.stream().mapToLong(TableCounts::rejected).sum()
        + sinks.stream().mapToLong(SinkCounts::rejected).sum();
  }

  String text() {
    TextTable stored =
        new TextTable(List.of("table", "rows", "written", "rejected", "refresh"))
            .alignRight(1, 2, 3);
    tables.forEach(
        table ->
            stored.add(
                Cells.of(
                    table.name(),
                    table.rows(),
                    table.written(),
                    table.rejected(),
                    Cells.way(table.refresh()))));
    TextTable read = new TextTable(List.of("source", "read", "rejected")).alignRight(1, 2);
    sources.forEach(source -> read.add(Cells.of(source.name(), source.read(), source.rejected())));
    TextTable delivered =
        new TextTable(List.of("sink", "committed", "rejected", "pending", "guarantee"))
            .alignRight(1, 2, 3);
    sinks.forEach(
        sink ->
            delivered.add(
                Cells.of(
                    sink.name(),
                    sink.committed(),
                    sink.rejected(),
                    sink.pending(),
                    sink.guarantee())));
    return TextTable.stack(read, stored, delivered);
  }
}
