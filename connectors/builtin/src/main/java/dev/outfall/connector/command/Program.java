package dev.outfall.connector.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.OutageException;
import dev.outfall.api.sink.RowsRefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The user's command. */
record Program(String command, Path folder, Map<String, String> environment, Duration timeout) {

  private static final int BAD_ROWS = 65;
  private static final int NOT_FOUND = 127;
  private static final int LAST_BYTES = 2_000;

  /**
   * Runs it on a whole file, so that it never takes the half of a batch that a killed run had piped
   * for all of it.
   *
   * @throws RowsRefusedException if it says that the input has bad rows
   */
  void run(Path input, Map<String, String> identity)
      throws IOException, InterruptedException, RowsRefusedException {
    Path output = input.resolveSibling(input.getFileName() + ".out");
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", command)
            .directory(folder.toFile())
            .redirectInput(input.toFile())
            .redirectOutput(output.toFile())
            .redirectErrorStream(true);
    builder.environment().putAll(environment);
    builder.environment().putAll(identity);
    Process process = builder.start();
    try {
      if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new OutageException(
            "its command did not end within "
                + timeout.toMillis() / 1000.0
                + " s, and was killed"
                + lastWords(output),
            "the rows are kept: mend the command, or raise 'timeout'");
      }
      int status = process.exitValue();
      if (status == BAD_ROWS) {
        throw RowsRefusedException.undone("its command exited with 65" + lastWords(output));
      } else if (status != 0) {
        throw new OutageException(
            "its command exited with " + status + lastWords(output),
            status == NOT_FOUND
                ? "the rows are kept: install the program, or mend its path, which starts at the"
                    + " pipeline's folder"
                : null);
      }

    } finally {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
      Files.deleteIfExists(output);
    }
  }

  private static String lastWords(Path output) throws IOException {
    try (InputStream in = Files.newInputStream(output)) {
      long skipped = Math.max(0, Files.size(output) - LAST_BYTES);
      in.skipNBytes(skipped);
      String tail = new String(in.readNBytes(LAST_BYTES), UTF_8);
      // The rest of a secret that was cut in two would not be recognised, and so not hidden.
      String words = (skipped > 0 ? tail.replaceFirst("^[^\n]*", "") : tail).strip();
      return words.isEmpty() ? "" : ": " + words;
    }
  }

  /** Leaves the environment out, since it may hold secrets. */
  @Override
  public String toString() {
    return "a command";
  }
}
