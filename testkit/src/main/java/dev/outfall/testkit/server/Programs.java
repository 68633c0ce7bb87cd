package dev.outfall.testkit.server;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.opentest4j.TestAbortedException;

/** Finds and runs the native programs that tests need. */
public final class Programs {
  private Programs() {}

  /**
   * Returns what to throw for want of a program: it skips the test, giving the reason, or under
   * {@code CI=true} fails it.
   *
   * @param remedy how to install the program
   */
  public static RuntimeException missing(String program, String remedy) {
    String reason = program + " was not found on this machine: " + remedy;
    return "true".equals(System.getenv("CI"))
        ? new IllegalStateException(reason)
        : new TestAbortedException(reason);
  }

  /** Looks for a program on the PATH. */
  public static Optional<Path> find(String program) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv().getOrDefault("PATH", ""))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Runs a command to its end and returns its standard output; any exit status but 0 fails. */
  public static String run(List<String> command) throws IOException, InterruptedException {
    Path out = Files.createTempFile("outfall-", ".out");
    Path err = Files.createTempFile("outfall-", ".err");
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(out.toAbsolutePath().resolveSibling("").toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      if (!process.waitFor(2, TimeUnit.MINUTES)) {
        process.destroyForcibly();
        throw new AssertionError(command + " did not end");
      }
      if (process.exitValue() != 0) {
        throw new AssertionError(
            command + " failed: " + Files.readString(err) + Files.readString(out));
      }
      return Files.readString(out);
    } finally {
      Files.delete(out);
      Files.delete(err);
    }
  }
}
