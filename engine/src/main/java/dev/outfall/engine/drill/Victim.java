package dev.outfall.engine.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.fault.StepGate;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A run in a process of its own, which is held at chosen steps and then killed. */
final class Victim implements AutoCloseable {
  private static final int KILLED = 128 + 9;
  private static final int OUTAGE = 3;
  private static final int BUG = 70;
  private static final int LINES_KEPT = 20;
  private static final String JAVA_OPTIONS = "JDK_JAVA_OPTIONS";

  /** Debuggers and monitoring agents would find their ports taken. */
  private static final Pattern AGENT =
      Pattern.compile("-(agent|javaagent|Xrun|Dcom\\.sun\\.management)");

  /** Follows the last line of its output, and can be no line itself. */
  private static final String END = "\n";

  private final Process process;

  private final BlockingQueue<String> output = new LinkedBlockingQueue<>();

  private final Deque<String> lastLines = new ArrayDeque<>();

  /** Starts a Java like this one. It waits for its {@link Orders}. */
  Victim(String mainClass, Path temporary) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                mainClass)
            .redirectErrorStream(true);
    // Java's options may hold a key store's password, so they stay off the command line.
    builder
        .environment()
        .put(
            JAVA_OPTIONS,
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> !AGENT.matcher(option).lookingAt())
                .map(option -> '"' + option.replace("\"", "\"'\"'\"") + '"')
                .collect(Collectors.joining(" ")));
    // These are among the options above, and Java would print them.
    builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"));
    builder.environment().put("SPARK_LOCAL_DIRS", temporary.toString());
    process = builder.start();
    Thread reader = new Thread(this::read, "outfall-drill");
    reader.setDaemon(true);
    reader.start();
  }

  /**
   * Lets it run, and kills it once every awaited hold is reached. Held threads can keep others from
   * theirs, so it is also killed when it has been held and no further hold follows in time.
   *
   * @param notes takes the other lines that it prints
   * @return by target, where it was held when it was killed; nothing if it finished first
   */
  Map<String, Step> runAndKill(
      Orders orders, List<Schedule.Hold> holds, Duration patience, Consumer<String> notes)
      throws InterruptedException {
    send(orders, holds);
    Map<String, Step> held = new TreeMap<>();
    long deadline = 0;
    while (!holds.stream().allMatch(hold -> !hold.awaited() || held.containsKey(hold.target()))) {
      String text =
          held.isEmpty()
              ? output.take()
              : output.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (text == null) {
        break;
      } else if (text.equals(END)) {
        throwIfFailed(process.waitFor());
        return Map.of();
      }
      Optional<Schedule.Hold> reached =
          holds.stream()
              .filter(hold -> text.equals(StepGate.HELD + hold.step() + " " + hold.target()))
              .findFirst();
      if (reached.isPresent()) {
        held.put(reached.get().target(), reached.get().step());
        deadline = System.nanoTime() + patience.toNanos();
      } else {
        notes.accept(text);
        lastLines.add(text);
        if (lastLines.size() > LINES_KEPT) {
          lastLines.removeFirst();
        }
      }
    }
    kill();
    int status = process.waitFor();
    if (status != KILLED) {
      throwIfFailed(status);
      return Map.of();
    }
    return held;
  }

  /** Sends SIGKILL. It may be called from any thread. */
  void kill() {
    process.toHandle().destroyForcibly();
  }

  /** Returns once the process can write nowhere any more. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void send(Orders orders, List<Schedule.Hold> holds) {
    // The pipe stays open, since the process halts when it closes. If the process has already died,
    // its output and status say why.
    PrintStream pipe = new PrintStream(process.getOutputStream(), false, UTF_8);
    pipe.print(orders.line() + "\n");
    holds.forEach(
        hold ->
            pipe.print("also " + hold.step() + " " + hold.arrival() + " " + hold.target() + "\n"));
    pipe.flush();
  }

  private void read() {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      lines
          .lines()
          .filter(line -> !line.contains("Picked up " + JAVA_OPTIONS))
          .forEach(output::add);
    } catch (IOException | UncheckedIOException e) {
      // A kill closes the pipe.
    } finally {
      output.add(END);
    }
  }

  private void throwIfFailed(int status) {
    if (status == 0) {
      return;
    }
    String message =
        "a run of the drill ended by itself with status "
            + status
            + (lastLines.isEmpty() ? "" : ":\n  " + String.join("\n  ", lastLines));
    throw switch (status) {
      case OUTAGE -> new OutageException(message, null);
      case BUG -> new IllegalStateException(message);
      default -> new RefusedException(message, null);
    };
  }
}
