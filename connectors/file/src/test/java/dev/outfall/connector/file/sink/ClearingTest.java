package dev.outfall.connector.file.sink;

import static dev.outfall.connector.file.sink.DirectSink.FLOW;
import static dev.outfall.connector.file.sink.DirectSink.receipt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.RefusedException;
import dev.outfall.connector.file.sink.DirectSink.Way;
import dev.outfall.engine.storage.LocalLocation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ClearingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Way.class)
  void leavesNoRowsEvenOfAnInterruptedCommitAndKeepsTheReceipt(Way way) throws Exception {
    String[] partitionBy = way == Way.SINGLE_FILE ? new String[0] : new String[] {"name"};
    DirectSink sink = DirectSink.of(folder.resolve("out"), way, "json", partitionBy);
    sink.sink().clear();
    assertThat(sink.root()).doesNotExist();
    sink.commit(0, 1, 2);
    sink.commitAndDie(1, 3, 0);

    sink.sink().clear();
    sink.sink().clear();
    sink.sink().prepare(FLOW);

    assertThat(sink.names()).isEmpty();
    assertThat(sink.leftovers()).isEmpty();
    assertThat(sink.sink().receipts(FLOW)).containsValue(receipt(1));
    sink.commit(0, 4);
    assertThat(sink.ids()).containsExactly("4");
  }

  @ParameterizedTest
  @CsvSource({"APPEND, name=n1", "VERSIONS, v=1/name=n1"})
  void leavesFilesOfOtherKindsAndOtherFolders(Way way, String partition) throws Exception {
    DirectSink sink = DirectSink.of(folder, way, "json", "name");
    sink.commit(0, 1, 2);
    List<Path> others =
        Stream.of("a.csv", "_notes.json", "backup/a.json", partition + "/notes.txt")
            .map(folder::resolve)
            .toList();
    for (Path other : others) {
      LocalLocation.of(other).replace(new byte[0]);
    }

    sink.sink().clear();

    try (Stream<Path> all = Files.walk(folder)) {
      assertThat(all.filter(Files::isRegularFile))
          .filteredOn(file -> !file.startsWith(folder.resolve("_outfall")))
          .containsExactlyInAnyOrderElementsOf(others);
    }
    assertThat(folder.resolve(partition).resolveSibling("name=n2")).doesNotExist();
  }

  @Test
  void makesWayForAnotherMode() throws Exception {
    DirectSink.of(folder, Way.APPEND, "json").commit(0, 1);
    DirectSink overwriting = DirectSink.of(folder, Way.SINGLE_FILE, "json");
    assertThatThrownBy(() -> overwriting.commit(0, 2)).isInstanceOf(RefusedException.class);

    overwriting.sink().clear();
    overwriting.commit(0, 2);

    assertThat(overwriting.ids()).containsExactly("2");
  }
}
