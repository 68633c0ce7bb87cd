package dev.outfall.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.fault.StepGate;
import dev.outfall.testkit.server.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** One process of the {@code outfall} command, which can be held at a step, frozen and killed. */
final class Child {
  /** How long anything may take, on a slow and busy machine. */
  static final Duration PATIENCE = Duration.ofMinutes(4);

  private static final int KILLED = 137;

  private final String name;
  private final Process process;
  private final Path output;
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final Thread listener;

  /** Starts it. Its standard output and error go to files beside its temporary folder. */
  Child(ProcessBuilder command, Path scratch) throws IOException {
    name = "process " + scratch.getFileName();
    output = Path.of(scratch + ".out");
    process = command.redirectOutput(output.toFile()).start();
    listener = new Thread(() -> Failure.outside(() -> listen(scratch)));
    listener.start();
  }

  /** Runs a program, and tells whether its status was 0. */
  static boolean succeeds(String... command) throws IOException, InterruptedException {
    return new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor()
        == 0;
  }

  long id() {
    return process.pid();
  }

  /** Returns a search among the lines that it prints on standard error from now on. */
  Callable<Optional<String>> watchFor(String regex) {
    return search(lines.size(), regex);
  }

  /** Waits for a line on standard error, however long ago it was printed. */
  String awaitLine(String regex) throws Exception {
    return await("a line with " + regex, search(0, regex));
  }

  /** Waits for something that can happen only while this process lives. */
  <T> T await(String what, Callable<Optional<T>> probe) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      boolean wasListening = listener.isAlive();
      Optional<T> found = probe.call();
      if (found.isPresent()) {
        return found.get();
      } else if (!wasListening) {
        throw new UnmetException(ending() + ", before " + what);
      } else if (System.nanoTime() - deadline > 0) {
        throw new UnmetException(
            name + " went on for " + PATIENCE.toMinutes() + " minutes without " + what);
      }
      Thread.sleep(20);
    }
  }

  /** Returns once a thread stands at the step, with its report. An empty name is any sink's. */
  String hold(Step step, String sink) throws Exception {
    Callable<Optional<String>> held = watchFor("^" + StepGate.HELD + step);
    order("hold " + step + " 1 " + sink);
    return await("reaching " + step + " " + sink, held);
  }

  void release() throws InterruptedException {
    order("go");
  }

  /** Sends SIGSTOP, and returns once the kernel shows every thread as stopped. */
  void freeze() throws Exception {
    signal("STOP");
    await(
        "stopping",
        () ->
            Optional.of(
                    Programs.run(List.of("ps", "-L", "-o", "state=", "-p", String.valueOf(id()))))
                .filter(states -> states.matches("[T\\s]+")));
  }

  void thaw() throws IOException, InterruptedException {
    signal("CONT");
  }

  /** Sends SIGKILL, which must be what ends it. */
  String kill() throws InterruptedException {
    discard();
    expectExit(KILLED);
    return "ended by SIGKILL";
  }

  /** Ends it if it still lives. */
  void discard() {
    // Process's own method would also close the pipes, with lines still in them.
    process.toHandle().destroyForcibly();
  }

  int awaitExit() throws InterruptedException {
    if (!process.waitFor(3 * PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
      throw new UnmetException(name + " did not end");
    }
    listener.join();
    return process.exitValue();
  }

  /** Waits for it to end with a status, and returns its last words. */
  String expectExit(int status) throws InterruptedException {
    if (awaitExit() != status) {
      throw new UnmetException(ending() + ", and not with " + status);
    }
    return ending();
  }

  String output() throws IOException {
    return Files.readString(output);
  }

  private String ending() throws InterruptedException {
    return name
        + " ended with "
        + process.waitFor()
        + lines.stream()
            .filter(line -> line.contains("error:"))
            .findFirst()
            .map(error -> " (" + error + ")")
            .orElse("");
  }

  private Callable<Optional<String>> search(int from, String regex) {
    Predicate<String> matches = Pattern.compile(regex).asPredicate();
    return () -> lines.stream().skip(from).filter(matches).findFirst();
  }

  private void order(String line) throws InterruptedException {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UnmetException(ending() + ", before the order '" + line + "'");
    }
  }

  private void signal(String signal) throws IOException, InterruptedException {
    if (!succeeds("sh", "-c", "kill -s \"$0\" \"$1\"", signal, String.valueOf(id()))) {
      throw new UnmetException(ending() + ", before SIG" + signal);
    }
  }

  private void listen(Path scratch) throws IOException, InterruptedException {
    try (BufferedReader errors = process.errorReader(UTF_8);
        Writer log = Files.newBufferedWriter(Path.of(scratch + ".err"))) {
      for (String line; (line = errors.readLine()) != null; ) {
        lines.add(line);
        log.write(Instant.now() + " " + line + "\n");
        log.flush();
      }
    }
    Site.remove(scratch);
  }
}
