package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeltaLeftoversTest {
  @Test
  void aBatchThatFailsInItsSecondShardLeavesNoDataFile(@TempDir Path folder) throws IOException {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .sql(
                """
                CREATE SOURCE n WITH (connector = 'numbers', rows = 2, shard = 1);
                CREATE SINK t AS SELECT id, IF(id = 0, 'a b/%', '') AS part FROM n
                WITH (connector = 'delta', path = 't', partition_by = 'part');
                """);
    assertThat(pipeline.run().refused()).contains("\"id\":1");
    try (Stream<Path> files = Files.walk(folder.resolve("t"))) {
      List<String> names = files.map(file -> file.getFileName().toString()).toList();
      assertThat(names)
          .as("the first shard was staged")
          .anyMatch(name -> name.startsWith("part=a"));
      assertThat(names).noneMatch(name -> name.endsWith(".parquet"));
    }
  }
}
