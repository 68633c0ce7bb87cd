package dev.outfall.benchmarks.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The processes of one run, from their start. */
public final class Running implements AutoCloseable {
  private static final Duration LONGEST = Duration.ofMinutes(20);
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");
  private static final Set<Running> OPEN = ConcurrentHashMap.newKeySet();

  private final Map<Process, Long> peakBytes = new LinkedHashMap<>();
  private final Path log;
  private final long started;

  Running(List<ProcessBuilder> processes, Path folder) throws IOException {
    log = Files.createTempFile(folder, "output-", ".log");
    started = System.nanoTime();
    for (ProcessBuilder process : processes) {
      peakBytes.put(
          process
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
              .start(),
          0L);
    }
    OPEN.add(this);
  }

  /** Leaves no contender behind when the benchmarks are cut short. */
  public static void killAll() {
    OPEN.forEach(
        running ->
            running
                .peakBytes
                .keySet()
                .forEach(process -> process.destroyForcibly().onExit().join()));
  }

  /** Returns the seconds from the start until all have ended well. */
  public double awaitExit() throws IOException, InterruptedException {
    for (Process process : peakBytes.keySet()) {
      while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
        notePeaks();
        if (System.nanoTime() - started > LONGEST.toNanos()) {
          throw failure("did not end");
        }
      }
      if (process.exitValue() != 0) {
        throw failure("ended with status " + process.exitValue());
      }
    }
    return (System.nanoTime() - started) / 1e9;
  }

  /** Waits until a run that goes on has had some effect. */
  public void await(String effect, Callable<Boolean> hasHappened) throws Exception {
    long deadline = System.nanoTime() + Duration.ofSeconds(90).toNanos();
    while (!hasHappened.call()) {
      if (System.nanoTime() > deadline || !peakBytes.keySet().stream().allMatch(Process::isAlive)) {
        throw failure("did not get to " + effect);
      }
      Thread.sleep(5);
    }
    notePeaks();
  }

  public String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** Returns the most resident memory that Linux has seen, summed over the processes. */
  public long peakBytes() {
    return peakBytes.values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public void close() {
    for (Process process : peakBytes.keySet()) {
      process.destroy();
      process
          .onExit()
          .completeOnTimeout(process, 20, TimeUnit.SECONDS)
          .join()
          .destroyForcibly()
          .onExit()
          .join();
    }
    OPEN.remove(this);
  }

  private void notePeaks() {
    peakBytes.replaceAll(
        (process, known) -> {
          try {
            Matcher peak =
                PEAK.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            return peak.find() ? Long.parseLong(peak.group(1)) * 1024 : known;
          } catch (IOException ended) {
            return known;
          }
        });
  }

  private IOException failure(String what) throws IOException {
    List<String> lines = output().lines().filter(line -> !line.startsWith("\t")).toList();
    return new IOException(
        what
            + "\n"
            + String.join("\n", lines.subList(Math.max(0, lines.size() - 20), lines.size())));
  }
}
