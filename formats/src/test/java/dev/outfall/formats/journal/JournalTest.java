package dev.outfall.formats.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.RefusedException;
import dev.outfall.engine.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  record Note(String text) {}

  @TempDir Path folder;

  @Test
  void theSecondWriterAfterARecordLoses() throws IOException {
    assertThat(journal(1).latest()).isEmpty();
    assertThat(journal(1).append(0, new Note("first"))).isTrue();
    assertThat(journal(1).append(0, new Note("second"))).isFalse();

    assertThat(journal(1).latest()).contains(new Journal.Entry<>(1, new Note("first")));
  }

  @Test
  void aStaleWriterCannotWinAPrunedNumber() throws IOException {
    for (int after = 0; after < 10; after++) {
      journal(1).append(after, new Note("live"));
    }

    assertThat(journal(1).append(0, new Note("stale"))).isFalse();
    assertThat(journal(1).append(2, new Note("stale"))).isFalse();
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder(name(7), name(8), name(9), name(10));
  }

  @Test
  void theDraftOfAStalledWriterIsGoneBeforeItsNumberIsFree() throws IOException {
    Path draft = Files.createFile(folder.resolve("000000000000000002-stalled.draft"));

    journal(1).append(0, new Note("one"));
    assertThat(draft).as("while it may still win").exists();
    journal(1).append(1, new Note("two"));
    assertThat(draft).doesNotExist();
  }

  @Test
  void racingWritersWinEachNumberOnce() throws Exception {
    Callable<List<Long>> writer =
        () -> {
          List<Long> won = new ArrayList<>();
          while (won.size() < 20) {
            long after = journal(1).latest().map(Journal.Entry::number).orElse(0L);
            if (journal(1).append(after, new Note(""))) {
              won.add(after + 1);
            }
          }
          return won;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    List<Long> won = new ArrayList<>();
    for (Future<List<Long>> numbers : threads.invokeAll(Collections.nCopies(4, writer))) {
      won.addAll(numbers.get());
    }
    threads.shutdown();

    assertThat(won)
        .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(1, 80).boxed().toList());
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    journal(2).append(0, new Note("new"));

    assertThatThrownBy(journal(1)::latest)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("a newer version of Outfall");
  }

  @Test
  void aDamagedRecordIsRefusedByName() throws IOException {
    Files.writeString(folder.resolve(name(1)), "");

    assertThatThrownBy(journal(1)::latest)
        .isInstanceOf(RefusedException.class)
        .hasMessageEndingWith(name(1) + " is damaged");
  }

  private Journal<Note> journal(int version) {
    return new Journal<>(LocalLocation.of(folder), Note.class, version);
  }

  private static String name(int number) {
    return "%018d.commit".formatted(number);
  }
}
