package example.bundles;

import java.util.ArrayList;
import com.fasterxml.jackson.databind.DeserializationFeature;
import java.nio.file.Files;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.stream.Stream;
import dev.outfall.testkit.ReadOnlyFolder;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.SinkSuite;
import dev.outfall.testkit.TestPipeline;
/** The suite that every sink passes. All that it needs is a way to read the destination without the connector. */
class BundlesTest extends SinkSuite {
  private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @Override protected SinkFixture newDestination(TestPipeline pipeline) {
    Path folder = pipeline.folder().resolve("bundles");
    return new SinkFixture() {
      @Override public Map<String, String> options() { return Map.of("connector", "bundles", "path", "bundles"); }

      @Override public Map<String, String> otherTarget() { return Map.of("path", "other"); }

      @Override public List<Map<String, Object>> rows() throws IOException {
        List<Map<String, Object>> rows = new ArrayList<>();
        for (Path bundle : bundles()) {
          for (String line : Files.readAllLines(bundle).stream().skip(1).toList()) {
            rows.add(JSON.readerForMapOf(Object.class).readValue(line));
          }
        }
        return rows;
      }

      @Override public void tamper() throws IOException {
        for (Path bundle : bundles()) {
          Files.writeString(bundle, Files.readString(bundle).replace("\"row 1\"", "\"other\""));
        }
      }

      @Override public void erase() throws IOException {
        for (Path bundle : bundles()) {
          Files.delete(bundle);
        }
      }

      @Override public AutoCloseable makeReadOnly() throws Exception { return new ReadOnlyFolder(folder); }

      private List<Path> bundles() throws IOException {
        try (Stream<Path> files = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
          return files.filter(file -> file.toString().endsWith(".jsonl")).toList();
        }
      }
    };
  }
}
