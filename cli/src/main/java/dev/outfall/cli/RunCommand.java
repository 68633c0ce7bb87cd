package dev.outfall.cli;

import dev.outfall.api.run.EarlierRows;
import dev.outfall.api.run.TargetChange;
import dev.outfall.engine.Engine;
import dev.outfall.engine.FullRefresh;
import dev.outfall.engine.Run;
import dev.outfall.engine.status.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(name = "run", description = "Process what is there, deliver it and exit.")
final class RunCommand extends PipelineCommand {
  private static final String SPINNER = "|/-\\";

  /** The last line of {@code --json}. The counts are this run's own. */
  private record Finished(
      String event,
      boolean ok,
      double seconds,
      List<RunSummary.SourceCounts> sources,
      List<RunSummary.TableCounts> tables,
      List<RunSummary.SinkCounts> sinks,
      List<Problem> errors) {}

  @CommandLine.Option(names = "--continuous", description = "Keep running until SIGINT or SIGTERM.")
  boolean continuous;

  @CommandLine.Option(
      names = "--full-refresh",
      arity = "0..1",
      paramLabel = "NAME,...",
      parameterConsumer = RefreshNames.class,
      description =
          "Start these sources, tables, views and sinks again, with all that reads them; without"
              + " names, everything.")
  @Nullable String fullRefresh;

  @CommandLine.Option(
      names = "--sinks",
      paramLabel = "keep|clear",
      description = "What a full refresh does with the rows that appending sinks have delivered.")
  @Nullable EarlierRows earlierRows;

  @CommandLine.Option(
      names = "--on-change",
      paramLabel = "SINK=continue|backfill",
      split = ",",
      hideParamSyntax = true,
      description =
          "What a sink does whose target has changed: send only what comes next, or everything.")
  Map<String, TargetChange> targetChanges = new LinkedHashMap<>();

  private final long start = System.nanoTime();
  private volatile boolean stopping;

  @Override
  Logging logging() {
    return Logging.IN_STORAGE;
  }

  @Override
  ExitStatus execute(Engine engine) throws Exception {
    Run run =
        engine
            .newRun(continuous ? Run.Extent.CONTINUOUS : Run.Extent.AVAILABLE, observer())
            .onChange(targetChanges);
    if (fullRefresh != null) {
      run.after(
          new FullRefresh(
              fullRefresh.isEmpty()
                  ? List.of()
                  : Stream.of(fullRefresh.split(",", -1)).map(String::strip).toList(),
              Optional.ofNullable(earlierRows)));
    } else if (earlierRows != null) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "--sinks goes with --full-refresh");
    }
    if (host.isOwn()) {
      StopSignals.handle(() -> stop(run));
    }
    Run.Report report =
        terminal.isInteractive() && !json ? executeWithProgress(engine, run) : run.execute();
    RunSummary summary = RunSummary.between(report.before(), report.after());
    if (!json) {
      terminal.print(summary.text() + "\n" + ending(report, summary));
    }
    List<Problem> problems = show(report.failures());
    if (json) {
      terminal.printJson(
          new Finished(
              "finished",
              problems.isEmpty(),
              seconds(),
              summary.sources(),
              summary.tables(),
              summary.sinks(),
              problems));
    }
    return ExitStatus.of(report.failures());
  }

  @Override
  void printJsonErrors(List<Problem> problems) throws IOException {
    terminal.printJson(
        new Finished("finished", false, seconds(), List.of(), List.of(), List.of(), problems));
  }

  private void stop(Run run) {
    if (stopping) {
      // As safe as any crash, and the user has asked twice.
      Runtime.getRuntime().halt(130);
    }
    stopping = true;
    terminal.note("Stopping. Signal again to stop at once.");
    run.stop();
  }

  private Run.Report executeWithProgress(Engine engine, Run run)
      throws IOException, InterruptedException {
    Status before = engine.status();
    ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    try {
      Future<?> unused =
          ticker.scheduleWithFixedDelay(
              () -> showProgress(engine, before), 0, 200, TimeUnit.MILLISECONDS);
      return run.execute();
    } finally {
      ticker.shutdown();
      ticker.awaitTermination(5, TimeUnit.SECONDS);
      terminal.live("");
    }
  }

  private void showProgress(Engine engine, Status before) {
    try {
      Status now = engine.status();
      String doing =
          stopping
              ? "Stopping"
              : !now.running() ? "Starting" : continuous ? "Running until Ctrl-C" : "Running";
      terminal.live(
          RunSummary.between(before, now).text()
              + "\n"
              + SPINNER.charAt((int) (seconds() * 5) % SPINNER.length())
              + " "
              + doing
              + ", "
              + (long) seconds()
              + " s\n");
    } catch (IOException e) {
      // The run reports any trouble with its storage.
      terminal.live("");
    }
  }

  private String ending(Run.Report report, RunSummary summary) {
    String how =
        !report.failures().isEmpty() ? "Failed after " : stopping ? "Stopped after " : "Done in ";
    String ending = how + seconds() + " s.";
    return summary.rejected() == 0
        ? ending
        : ending
            + " To see what was rejected: outfall sql "
            + Terminal.forShell(pipeline)
            + (storage == null ? "" : " --storage " + Terminal.forShell(storage))
            + " \"SELECT * FROM dead_letters\"";
  }

  private double seconds() {
    return Math.round((System.nanoTime() - start) / 1e8) / 10.0;
  }

  /** Takes the names after the flag, unless what follows is the pipeline. */
  static final class RefreshNames implements CommandLine.IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // Picocli's interface has a Stack.
    public void consumeParameters(
        Stack<String> rest, CommandLine.Model.ArgSpec flag, CommandLine.Model.CommandSpec command) {
      RunCommand run = (RunCommand) command.userObject();
      boolean hasNames =
          !rest.isEmpty()
              && !rest.peek().startsWith("-")
              && (run.pipeline != null || !Files.exists(Path.of(rest.peek())));
      if (hasNames && rest.peek().isBlank()) {
        // An empty variable in a script must not mean everything.
        throw new CommandLine.ParameterException(
            command.commandLine(), "--full-refresh was given an empty name");
      }
      run.fullRefresh = hasNames ? rest.pop() : "";
    }
  }
}
