package dev.outfall.cli;

import dev.outfall.engine.Engine;
import dev.outfall.engine.verify.Verdict;
import dev.outfall.formats.encode.TextTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
    name = "verify",
    description = "Read each destination back, and compare its values with what was delivered.")
final class VerifyCommand extends PipelineCommand {
  @Override
  ExitStatus execute(Engine engine) throws IOException {
    List<Verdict> verdicts = engine.verify();
    if (json) {
      terminal.printJson(Map.of("sinks", verdicts));
    } else {
      terminal.print(render(verdicts));
    }
    if (verdicts.stream().anyMatch(verdict -> verdict.verdict() == Verdict.Result.DIFFERS)) {
      return ExitStatus.AT_FAULT;
    }
    return verdicts.stream().anyMatch(Verdict::outage) ? ExitStatus.OUTAGE : ExitStatus.DONE;
  }

  private static String render(List<Verdict> verdicts) {
    TextTable table =
        new TextTable(List.of("sink", "verdict", "delivered", "found", "missing", "unexpected"))
            .alignRight(2, 3, 4, 5);
    List<String> notes = new ArrayList<>();
    for (Verdict verdict : verdicts) {
      table.add(
          Cells.of(
              verdict.name(),
              verdict.verdict(),
              verdict.expected(),
              verdict.found(),
              verdict.missing(),
              verdict.unexpected()));
      if (verdict.detail() != null) {
        notes.add(verdict.name() + ": " + verdict.detail());
      }
      verdict.missingRows().forEach(row -> notes.add(verdict.name() + ": missing    " + row));
      verdict.unexpectedRows().forEach(row -> notes.add(verdict.name() + ": unexpected " + row));
    }
    return table.plain()
        + notes.stream().map(note -> "\n" + TextTable.escape(note)).collect(Collectors.joining());
  }
}
