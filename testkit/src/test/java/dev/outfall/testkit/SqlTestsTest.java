package dev.outfall.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTestsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        ">>> query SELECT 1\n2",
        ">>> query SELECT 1",
        ">>> problems",
        ">>> run",
        ">>> refused",
        ">>> refused\nanother cause",
        ">>> typo"
      })
  void failsAtTheStepWhoseExpectationIsWrong(String step) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("a.sqltest"), ">>> pipeline\nCREATE VIEW v AS SELECT nothing;\n" + step);
    assertThatThrownBy(() -> SqlTests.run(file, folder))
        .isInstanceOf(AssertionError.class)
        .hasMessageStartingWith("a.sqltest:3: ");
  }
}
