package dev.outfall.cli;

import dev.outfall.api.AlreadyRunningException;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.OutfallException;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.plan.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.spark.SparkThrowable;
import picocli.CommandLine;

/** What every command shares: its flags for output, and how a failure is shown. */
@SuppressWarnings("NullAway.Init") // Set before a command is called.
abstract class OutfallCommand implements Callable<Integer> {
  @CommandLine.Option(names = "--json", description = "Print only JSON on standard output.")
  boolean json;

  @CommandLine.Option(names = "--debug", description = "Show stack traces, and log more.")
  boolean debug;

  @CommandLine.Option(
      names = "--jars",
      paramLabel = "JAR",
      split = ",",
      description = "Jars with plug-in connectors, functions or Spark data sources.")
  List<Path> jars = new ArrayList<>();

  Host host;
  Terminal terminal;
  Secrets secrets = new Secrets();

  final void runOn(Host process) {
    host = process;
    terminal = process.terminal();
  }

  abstract ExitStatus execute() throws Exception;

  /** Says in JSON that the command failed. */
  void printJsonErrors(List<Problem> problems) throws IOException {
    terminal.printJson(Map.of("ok", false, "errors", problems));
  }

  @Override
  public final Integer call() throws IOException {
    List<Problem> problems;
    ExitStatus status;
    try (AutoCloseable unused = new PlugIns(jars).load()) {
      return execute().code;
    } catch (CommandLine.ParameterException e) {
      throw e;
    } catch (InvalidPipelineException e) {
      problems =
          e.diagnostics().stream().map(diagnostic -> Problem.of(diagnostic, secrets)).toList();
      terminal.note(problems.stream().map(Problem::render).collect(Collectors.joining("\n\n")));
      status = ExitStatus.AT_FAULT;
    } catch (Throwable e) {
      List<Failure> failures = List.of(classify(e).map(secrets::hide));
      problems = show(failures);
      status =
          e instanceof AlreadyRunningException
              ? ExitStatus.ALREADY_RUNNING
              : ExitStatus.of(failures);
    }
    if (json) {
      printJsonErrors(problems);
    }
    return status.code;
  }

  /** Shows failures whose secrets are already hidden. */
  final List<Problem> show(List<Failure> failures) {
    for (Failure failure : failures) {
      terminal.note(Problem.of(failure).render() + (debug ? "\n" + failure.trace() : ""));
    }
    return failures.stream().map(Problem::of).toList();
  }

  private static Failure classify(Throwable error) {
    if (error instanceof SparkThrowable) {
      return Failure.ofQuery(error);
    }
    Failure failure = Failure.of(error);
    // Connectors' exceptions were classified where they were called, so any other kind is ours.
    boolean isExpected =
        error instanceof OutfallException
            || error instanceof IOException
            || error instanceof UncheckedIOException
            || error instanceof OutOfMemoryError
            || error instanceof StackOverflowError;
    return isExpected
        ? failure
        : new Failure(Failure.Kind.BUG, error.toString(), null, failure.trace());
  }
}
