package dev.outfall.cli;

import dev.outfall.engine.Engine;
import dev.outfall.engine.status.Status;
import dev.outfall.formats.encode.TextTable;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Show counts, lag and the last errors, also during a run.")
final class StatusCommand extends PipelineCommand {
  @Override
  Logging logging() {
    return Logging.NOT_NEEDED;
  }

  @Override
  ExitStatus execute(Engine engine) throws IOException {
    Status status = engine.status();
    if (json) {
      terminal.printJson(status);
      return ExitStatus.DONE;
    }
    TextTable sources =
        new TextTable(List.of("source", "read", "rejected", "lag")).alignRight(1, 2, 3);
    status
        .sources()
        .forEach(
            source ->
                sources.add(
                    Cells.of(source.name(), source.read(), source.rejected(), source.lagRows())));
    TextTable sinks =
        new TextTable(
                List.of(
                    "sink",
                    "state",
                    "committed",
                    "rejected",
                    "pending",
                    "late",
                    "waiting (s)",
                    "guarantee"))
            .alignRight(2, 3, 4, 5, 6);
    status
        .sinks()
        .forEach(
            sink ->
                sinks.add(
                    Cells.of(
                        sink.name(),
                        sink.state(),
                        sink.committed(),
                        sink.rejected(),
                        sink.pending(),
                        sink.late(),
                        sink.oldestPendingSeconds(),
                        sink.guarantee())));
    String errors =
        status.sinks().stream()
            .map(Status.SinkStatus::lastError)
            .filter(Objects::nonNull)
            .distinct()
            .map(error -> "\nLast error: " + TextTable.escape(error))
            .collect(Collectors.joining());
    Instant beat = status.heartbeatAt();
    String life =
        beat == null
            ? "Never run."
            : status.running()
                ? "Running."
                : "Not running; last seen at " + beat.truncatedTo(ChronoUnit.SECONDS) + ".";
    terminal.print(sources.plain() + "\n" + sinks.plain() + "\n" + life + errors);
    return ExitStatus.DONE;
  }
}
