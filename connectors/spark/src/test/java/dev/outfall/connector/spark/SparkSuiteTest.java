package dev.outfall.connector.spark;

import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.SinkSuite;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

class SparkSuiteTest extends SinkSuite {
  @Override
  protected SinkFixture newDestination(TestPipeline pipeline) {
    Path folder = pipeline.folder().resolve("out");
    return new SinkFixture() {
      @Override
      public Map<String, String> options() {
        return Map.of(
            "connector",
            "spark",
            "format",
            "parquet",
            "path",
            "out",
            "option.spark.sql.parquet.outputTimestampType",
            "TIMESTAMP_MICROS");
      }

      @Override
      public List<Map<String, Object>> rows() throws IOException {
        return PythonReaders.parquet(folder);
      }

      @Override
      public void tamper() {
        throw new AssertionError("Cannot be asked of a sink that has no read-back");
      }

      @Override
      public void erase() throws IOException {
        LocalLocation.of(folder).delete();
      }
    };
  }
}
