package dev.outfall.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads Delta tables with delta-rs and Parquet files with pyarrow, which share no code with
 * Outfall. One Python process serves the whole JVM and ends with it: the one that {@code
 * OUTFALL_TEST_PYTHON} names, else {@code python3}.
 *
 * <p>Whole numbers come as {@link Long}, structs and maps as {@link Map}, and every other value as
 * the Java type that holds it exactly.
 */
public final class PythonReaders {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static @Nullable Process python;

  private PythonReaders() {}

  /** Reads a Delta table. A folder that holds none has no rows. */
  public static List<Map<String, @Nullable Object>> delta(Path table) throws IOException {
    return delta(table, "SELECT * FROM t");
  }

  /** Queries a Delta table, named {@code t}, in DataFusion's SQL. */
  public static List<Map<String, @Nullable Object>> delta(Path table, String query)
      throws IOException {
    return ask(List.of("delta", table.toAbsolutePath().toString(), query));
  }

  /**
   * Reads every file below a folder, but for names that start with "." or "_". Each {@code
   * name=value} folder gives a column of text. A missing folder has no rows.
   */
  public static List<Map<String, @Nullable Object>> parquet(Path folder) throws IOException {
    return Files.exists(folder)
        ? ask(List.of("parquet", folder.toAbsolutePath().toString()))
        : List.of();
  }

  /**
   * Runs Python code, which sees the modules {@code deltalake} and {@code pa}, and {@code args}.
   */
  public static void run(String code, String... args) throws IOException {
    List<String> request = new ArrayList<>(List.of("run", code));
    request.addAll(List.of(args));
    ask(request);
  }

  private static synchronized List<Map<String, @Nullable Object>> ask(List<String> request)
      throws IOException {
    if (python == null || !python.isAlive()) {
      python = start();
    }
    Writer requests = python.outputWriter(UTF_8);
    BufferedReader replies = python.inputReader(UTF_8);
    requests.write(JSON.writeValueAsString(request) + "\n");
    requests.flush();
    JsonNode reply = JSON.readTree(requireNonNull(replies.readLine(), "Python ended early"));
    if (reply.has("error")) {
      throw new AssertionError(reply.get("error").asText());
    }
    return reply.get("rows").valueStream().map(PythonReaders::fields).toList();
  }

  private static Process start() throws IOException {
    Path program =
        Optional.ofNullable(System.getenv("OUTFALL_TEST_PYTHON"))
            .map(Path::of)
            .or(() -> Programs.find("python3"))
            .filter(Files::isExecutable)
            .orElseThrow(PythonReaders::missing);
    try (InputStream script = PythonReaders.class.getResourceAsStream("readers.py")) {
      String code = new String(requireNonNull(script).readAllBytes(), UTF_8);
      Process started =
          new ProcessBuilder(program.toString(), "-c", code)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      // The script greets once its imports have worked.
      if (started.inputReader(UTF_8).readLine() == null) {
        throw missing();
      }
      return started;
    }
  }

  private static RuntimeException missing() {
    return Programs.missing(
        "Python with deltalake and pyarrow",
        "run 'pip install deltalake pyarrow', or set OUTFALL_TEST_PYTHON to a Python that has"
            + " them");
  }

  private static Map<String, @Nullable Object> fields(JsonNode object) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    object.forEachEntry((name, tagged) -> fields.put(name, value(tagged)));
    return fields;
  }

  private static @Nullable Object value(JsonNode tagged) {
    if (tagged.isNull()) {
      return null;
    }
    JsonNode content = tagged.get(1);
    return switch (tagged.get(0).asText()) {
      case "str" -> content.asText();
      case "bool" -> Boolean.valueOf(content.asText());
      case "int" -> Long.valueOf(content.asText());
      case "float" -> Float.valueOf(content.asText());
      case "double" -> Double.valueOf(content.asText());
      case "Decimal" -> new BigDecimal(content.asText());
      case "bytes" -> Base64.getDecoder().decode(content.asText());
      case "date" -> LocalDate.ofEpochDay(content.asLong());
      case "instant" -> instant(content);
      case "local" -> LocalDateTime.ofInstant(instant(content), ZoneOffset.UTC);
      case "struct" -> fields(content);
      case "list" -> content.valueStream().map(PythonReaders::value).toList();
      case "map" -> {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        content.forEach(entry -> map.put(value(entry.get(0)), value(entry.get(1))));
        yield map;
      }
      default -> throw new AssertionError("Cannot read a value: " + tagged);
    };
  }

  private static Instant instant(JsonNode secondsAndNanos) {
    return Instant.ofEpochSecond(secondsAndNanos.get(0).asLong(), secondsAndNanos.get(1).asLong());
  }
}
