package dev.outfall.cli;

import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.api.sink.Terms;
import dev.outfall.engine.Engine;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.plan.Trigger;
import dev.outfall.formats.encode.TextTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "validate",
    description = "Report every problem, or show what a run would do. Writes nothing.")
final class ValidateCommand extends PipelineCommand {
  private record Report(
      boolean ok, String pipeline, List<SourceReport> sources, List<SinkReport> sinks) {}

  private record SourceReport(
      String name, String reads, boolean inferred, List<ColumnReport> columns) {}

  private record SinkReport(
      String name,
      String connector,
      String target,
      Mode mode,
      List<String> key,
      @Nullable String trigger,
      String commitUnit,
      Guarantee guarantee,
      @Nullable String condition,
      List<ColumnReport> columns,
      List<FlowReport> flows) {}

  private record FlowReport(
      String name,
      List<String> sources,
      OutputMode outputMode,
      List<String> state,
      boolean resumes) {}

  private record ColumnReport(String name, String type) {}

  @Override
  ExitStatus execute(Engine engine) throws IOException {
    Plan plan = engine.validate();
    Report report =
        new Report(
            true,
            plan.name(),
            plan.sources().stream()
                .map(
                    source ->
                        new SourceReport(
                            source.name(),
                            source.identity(),
                            source.inferred(),
                            columns(source.columns())))
                .toList(),
            plan.sinks().stream().map(ValidateCommand::report).toList());
    if (json) {
      terminal.printJson(report);
    } else {
      terminal.print(render(report));
    }
    return ExitStatus.DONE;
  }

  private static SinkReport report(PlannedSink sink) {
    List<FlowReport> flows =
        sink.flows().stream()
            .map(
                flow ->
                    new FlowReport(
                        flow.name(),
                        flow.inputs().stream().map(PlannedSource::name).distinct().toList(),
                        flow.output().outputMode(),
                        flow.statefulOperators(),
                        flow.resumes()))
            .toList();
    Terms terms = sink.terms();
    Trigger trigger = sink.factory().trigger();
    return new SinkReport(
        sink.factory().name(),
        sink.factory().connector(),
        terms.target(),
        sink.factory().mode(),
        sink.factory().keyColumns(),
        trigger.realTime()
            ? "real_time"
            : trigger.interval().isZero() ? null : trigger.interval().toMillis() + " ms",
        trigger.realTime() ? "row" : sink.commitsWholeBatches() ? "batch" : "shard",
        terms.guarantee(),
        terms.condition().orElse(null),
        columns(sink.columns()),
        flows);
  }

  private static List<ColumnReport> columns(StructType columns) {
    return Arrays.stream(columns.fields())
        .map(field -> new ColumnReport(field.name(), field.dataType().sql()))
        .toList();
  }

  private static String remarks(SinkReport sink, FlowReport flow) {
    List<String> remarks = new ArrayList<>();
    remarks.add(flow.resumes() ? "resumes" : "starts from the beginning");
    if (!flow.state().isEmpty()) {
      remarks.add("keeps state; output mode " + flow.outputMode());
    }
    if (sink.trigger() != null) {
      remarks.add("trigger " + sink.trigger());
    }
    return " (" + String.join("; ", remarks) + ")";
  }

  private static String render(Report report) {
    List<String> lines = new ArrayList<>();
    for (SourceReport source : report.sources()) {
      lines.add(source.name() + " (" + source.reads() + ")");
      if (source.inferred()) {
        lines.add(
            source.columns().stream()
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.joining(", ", "  inferred: ", "")));
      }
      for (SinkReport sink : report.sinks()) {
        sink.flows().stream()
            .filter(flow -> flow.sources().contains(source.name()))
            .forEach(
                flow ->
                    lines.add(
                        "  -> "
                            + (flow.name().equals(sink.name()) ? "" : flow.name() + " -> ")
                            + sink.name()
                            + remarks(sink, flow)));
      }
    }
    TextTable sinks =
        new TextTable(
            List.of("sink", "connector", "mode", "key", "commit unit", "guarantee", "target"));
    report
        .sinks()
        .forEach(
            sink ->
                sinks.add(
                    List.of(
                        sink.name(),
                        sink.connector(),
                        sink.mode().toString(),
                        sink.key().isEmpty() ? "-" : String.join(", ", sink.key()),
                        sink.commitUnit(),
                        sink.guarantee()
                            + (sink.condition() == null ? "" : " (" + sink.condition() + ")"),
                        sink.target())));
    return lines.stream().map(TextTable::escape).collect(Collectors.joining("\n"))
        + "\n\n"
        + sinks.plain()
        + "\nPipeline '"
        + TextTable.escape(report.pipeline())
        + "' is valid.";
  }
}
