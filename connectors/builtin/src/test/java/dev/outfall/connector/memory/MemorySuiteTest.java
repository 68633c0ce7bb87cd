package dev.outfall.connector.memory;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.ReadOnlyFolder;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.SinkSuite;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MemorySuiteTest extends SinkSuite {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @Override
  protected SinkFixture newDestination(TestPipeline pipeline) {
    return new Home(pipeline.storage().resolve("sinks/subject/home"));
  }

  /** Reads the stored format with Jackson alone. */
  private record Home(Path folder) implements SinkFixture {
    @Override
    public Map<String, String> options() {
      return Map.of("connector", "memory");
    }

    @Override
    public List<Map<String, Object>> rows() throws IOException {
      List<Map<String, Object>> rows = new ArrayList<>();
      for (Path file : segments()) {
        for (String line : Files.readAllLines(file)) {
          rows.add(JSON.readerForMapOf(Object.class).readValue(line));
        }
      }
      return rows;
    }

    @Override
    public void tamper() throws IOException {
      for (Path file : segments()) {
        Files.writeString(file, Files.readString(file).replace("row 1", "changed"));
      }
    }

    @Override
    public void erase() throws IOException {
      LocalLocation.of(folder).delete();
    }

    @Override
    public AutoCloseable makeReadOnly() throws IOException {
      return new ReadOnlyFolder(folder);
    }

    @Override
    public Optional<String> unacceptableText() {
      return Optional.of("CAST(X'FF' AS STRING)");
    }

    private List<Path> segments() throws IOException {
      Optional<String> latest =
          LocalLocation.of(folder).list().stream()
              .map(entry -> entry.name())
              .filter(name -> name.endsWith(".commit"))
              .max(String::compareTo);
      if (latest.isEmpty()) {
        return List.of();
      }
      JsonNode table = JSON.readTree(folder.resolve(latest.get()).toFile());
      return table.findValuesAsText("file").stream().map(folder::resolve).toList();
    }
  }
}
