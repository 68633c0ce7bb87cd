package dev.outfall.connector.delta;

import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.ReadOnlyFolder;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.SinkSuite;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

class DeltaSinkTest extends SinkSuite {
  @Override
  protected SinkFixture newDestination(TestPipeline pipeline) {
    Path table = pipeline.folder().resolve("out/table");
    return new SinkFixture() {
      @Override
      public Map<String, String> options() {
        return Map.of("connector", "delta", "path", "out/table");
      }

      @Override
      public List<Map<String, Object>> rows() throws IOException {
        return PythonReaders.delta(table);
      }

      @Override
      public void tamper() throws IOException {
        PythonReaders.run(
            "deltalake.DeltaTable(args[0]).update({'name': \"'changed'\"}, predicate='id = 1')",
            table.toString());
      }

      @Override
      public void erase() throws IOException {
        LocalLocation.of(table).delete();
      }

      @Override
      public Map<String, String> otherTarget() {
        return Map.of("path", "out/other");
      }

      @Override
      public AutoCloseable makeReadOnly() throws IOException {
        return new ReadOnlyFolder(table.getParent());
      }

      @Override
      public Set<String> refusedColumns() {
        return Set.of("year_month", "day_time");
      }

      @Override
      public Optional<String> unacceptableText() {
        return Optional.of("CAST(X'FF' AS STRING)");
      }
    };
  }
}
