package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.testkit.SharedSpark;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher passes over a warm-up that fails, so nothing else would tell of one. */
class WarmupTest {
  @TempDir Path scratch;

  @Test
  void theCommandsWithoutSparkSucceed() throws Exception {
    Path folder = scratch.resolve("pipeline");
    Warmup.warmUp(folder, false);
    assertThat(folder.resolve("pipeline.sql")).exists();
  }

  @Test
  @Tag("long")
  void thePipelinesRunAndMoveRows() throws Exception {
    SharedSpark.session();
    Path folder = scratch.resolve("pipeline");
    Warmup.warmUp(folder, true);
    assertThat(new Sqlite(folder.resolve("out/counts.db")).run("SELECT shop FROM counts"))
        .isNotEmpty();
    assertThat(folder.resolve("reading/.outfall/sinks/latest/home")).isNotEmptyDirectory();
  }
}
