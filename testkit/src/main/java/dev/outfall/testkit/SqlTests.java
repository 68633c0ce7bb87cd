package dev.outfall.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.run.EarlierRows;
import dev.outfall.api.run.TargetChange;
import dev.outfall.engine.Run;
import dev.outfall.engine.fault.StepObserver;
import dev.outfall.engine.status.RefreshWay;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.engine.verify.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs SQL test files. A file ends in {@code .sqltest} and is a series of steps, each a line that
 * starts with {@code >>>} and the lines below it. Text before the first step is a comment.
 *
 * <pre>
 * &gt;&gt;&gt; pipeline        the pipeline's text from here on
 * &gt;&gt;&gt; file PATH       writes an input file
 * &gt;&gt;&gt; delete PATH     removes a file or folder
 * &gt;&gt;&gt; set NAME=VALUE  as --set does
 * &gt;&gt;&gt; run             must succeed; each line must be part of a warning
 * &gt;&gt;&gt; refused         a run must be refused; each line must be part of what it says
 * &gt;&gt;&gt; redrive          exactly what comes of trying the dead letters again
 * &gt;&gt;&gt; problems        exactly what validate reports
 * &gt;&gt;&gt; query SQL       exactly these rows, in any order, with values joined by "|"
 * &gt;&gt;&gt; refreshed VIEW    exactly how its last refresh went
 * &gt;&gt;&gt; verified          verify must find every sink right
 * </pre>
 *
 * <p>The steps {@code run} and {@code refused} may be followed by {@code --full-refresh} and {@code
 * --sinks}, or by {@code --on-change}.
 */
public final class SqlTests {
  private SqlTests() {}

  /**
   * Returns a test for each file in a folder, for a {@link TestFactory}.
   *
   * @param scratch where the pipelines' folders are made
   */
  public static List<DynamicTest> in(Path folder, Path scratch) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      List<DynamicTest> tests =
          files
              .filter(file -> file.toString().endsWith(".sqltest"))
              .sorted()
              .map(
                  file ->
                      DynamicTest.dynamicTest(
                          String.valueOf(file.getFileName()),
                          file.toUri(),
                          () -> run(file, Files.createTempDirectory(scratch, "sql"))))
              .toList();
      assertThat(tests).as("SQL tests in " + folder).isNotEmpty();
      return tests;
    }
  }

  /** Runs one file, with the pipeline in the given folder. */
  public static void run(Path file, Path folder) throws IOException {
    TestPipeline pipeline = new TestPipeline(folder);
    List<String> lines = Files.readAllLines(file);
    int[] starts =
        IntStream.rangeClosed(0, lines.size())
            .filter(i -> i == lines.size() || lines.get(i).startsWith(">>> "))
            .toArray();
    assertThat(starts).as("steps in " + file).hasSizeGreaterThan(1);
    for (int i = 0; i + 1 < starts.length; i++) {
      String[] step = (lines.get(starts[i]).substring(4) + " ").split(" ", 2);
      String body = String.join("\n", lines.subList(starts[i] + 1, starts[i + 1])).stripTrailing();
      try {
        perform(pipeline, step[0], step[1].strip(), body);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            file.getFileName() + ":" + (starts[i] + 1) + ": " + e.getMessage(), e);
      }
    }
  }

  private static Outcome run(TestPipeline pipeline, String flags) {
    Matcher change = Pattern.compile("--on-change (\\w+)=(\\w+)").matcher(flags);
    if (change.matches()) {
      TargetChange choice = TargetChange.valueOf(change.group(2).toUpperCase(Locale.ROOT));
      return pipeline.run(
          Run.Extent.AVAILABLE,
          StepObserver.NONE,
          run -> run.onChange(Map.of(change.group(1), choice)));
    }
    Matcher refresh =
        Pattern.compile("--full-refresh(?: (\\w[\\w,]*))?(?: --sinks (\\w+))?").matcher(flags);
    if (!refresh.matches()) {
      assertThat(flags).as("unknown flags").isEmpty();
      return pipeline.run();
    }
    return pipeline.refresh(
        refresh.group(2) == null
            ? null
            : EarlierRows.valueOf(refresh.group(2).toUpperCase(Locale.ROOT)),
        refresh.group(1) == null ? new String[0] : refresh.group(1).split(",", -1));
  }

  private static void perform(TestPipeline pipeline, String step, String argument, String body)
      throws IOException {
    List<String> expected = body.lines().toList();
    switch (step) {
      case "pipeline" -> pipeline.sql(body);
      case "file" -> pipeline.write(argument, body + "\n");
      case "delete" -> LocalLocation.of(pipeline.folder().resolve(argument)).delete();
      case "set" ->
          pipeline.set(
              argument.substring(0, argument.indexOf('=')),
              argument.substring(argument.indexOf('=') + 1));
      case "run" -> {
        String warnings = String.join("\n", run(pipeline, argument).succeeded().warnings());
        expected.forEach(part -> assertThat(warnings).contains(part));
      }
      case "refused" -> {
        assertThat(expected).as("what the refusal must say").isNotEmpty();
        assertThat(run(pipeline, argument).refused()).contains(expected);
      }
      case "redrive" -> assertThat(pipeline.redrive()).isEqualTo(expected);
      case "refreshed" ->
          assertThat(pipeline.table(argument).refresh())
              .isNotNull()
              .extracting(last -> new RefreshWay(last.incremental(), last.reason()).toString())
              .isEqualTo(body);
      case "verified" ->
          assertThat(pipeline.engine().verify())
              .isNotEmpty()
              .allMatch(verdict -> verdict.verdict() == Verdict.Result.OK);
      case "problems" ->
          assertThat(
                  pipeline.problems().stream()
                      .map(Diagnostic::toString)
                      .collect(Collectors.joining("\n")))
              .isEqualTo(body);
      case "query" ->
          assertThat(pipeline.lines(argument)).containsExactlyInAnyOrderElementsOf(expected);
      default -> throw new AssertionError("unknown step: " + step);
    }
  }
}
