package dev.outfall.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.connector.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalLocationTest {
  @ParameterizedTest
  @CsvSource({
    "./out/,out",
    "../data,../data",
    "/project/a/out,out",
    "/elsewhere/x,/elsewhere/x",
    "file:///elsewhere/x,/elsewhere/x",
    ".,."
  })
  void aLabelMovesWithTheProjectUnlessItWasWrittenNotTo(String written, String label) {
    assertThat(LocalLocation.locate(Path.of("/project/a"), written).label()).isEqualTo(label);
  }

  @Test
  void onlyOneOfManyRacingWritersCreatesAFile(@TempDir Path folder) throws Exception {
    Location file = LocalLocation.of(folder.resolve("new/file"));
    List<Callable<Boolean>> writers =
        IntStream.range(0, 8)
            .<Callable<Boolean>>mapToObj(i -> () -> file.createIfAbsent(new byte[] {(byte) i}))
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(8);
    List<Boolean> won = new ArrayList<>();
    for (Future<Boolean> writer : threads.invokeAll(writers)) {
      won.add(writer.get());
    }
    threads.shutdown();
    assertThat(won).containsOnlyOnce(true);
    assertThat(file.readAll()).containsExactly(won.indexOf(true));
    assertThat(file.parent().list()).extracting(Location.Entry::name).containsExactly("file");
  }
}
