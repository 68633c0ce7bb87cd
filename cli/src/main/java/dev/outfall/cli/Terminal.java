package dev.outfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.outfall.formats.encode.TextTable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Results go to standard output; errors, warnings and live progress go to standard error. */
final class Terminal {
  private static final String ESCAPE = "\u001b[";

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean interactive;
  private long liveLines;

  Terminal(OutputStream out, OutputStream err, boolean interactive) {
    this.out = new PrintWriter(out, true, UTF_8);
    this.err = new PrintWriter(err, true, UTF_8);
    this.interactive = interactive;
  }

  /** Spells a path for a command that the user may paste. */
  static String forShell(Path path) {
    return forShell(path.toString());
  }

  static String forShell(String text) {
    return text.matches("[\\w.:/-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  PrintWriter out() {
    return out;
  }

  PrintWriter err() {
    return err;
  }

  boolean isInteractive() {
    return interactive;
  }

  void print(String text) {
    write(out, text);
  }

  void printJson(Object value) throws IOException {
    print(Json.MAPPER.writeValueAsString(value));
  }

  /** Shows text that is no result. It may quote users' data, which must not drive the terminal. */
  void note(String text) {
    write(
        err,
        text.lines()
            .map(line -> TextTable.escape(line.replace('\t', ' ')))
            .collect(Collectors.joining("\n")));
  }

  void warn(String message) {
    note("warning: " + message);
  }

  void error(String message, @Nullable String hint) {
    note("error: " + message + (hint == null ? "" : "\n  hint: " + hint));
  }

  /** Replaces the live lines at the bottom of the screen; the empty text removes them. */
  synchronized void live(String text) {
    if (liveLines > 0) {
      err.print(ESCAPE + liveLines + "F" + ESCAPE + "J");
    }
    liveLines = text.lines().count();
    if (liveLines > 0) {
      // A wrapped line would take more rows than are erased.
      err.print(ESCAPE + "?7l" + text + ESCAPE + "?7h");
    }
    err.flush();
  }

  private synchronized void write(PrintWriter stream, String text) {
    live("");
    stream.print(text.endsWith("\n") ? text : text + "\n");
    stream.flush();
  }

  /** Loaded only by the commands that print JSON. */
  private static final class Json {
    static final ObjectMapper MAPPER =
        new ObjectMapper()
            .registerModule(new JavaTimeModule())
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING);
  }
}
