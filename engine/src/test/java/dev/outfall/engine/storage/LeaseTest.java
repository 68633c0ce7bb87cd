package dev.outfall.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.AlreadyRunningException;
import dev.outfall.api.connector.Location;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lease uses only what any location has, so a local folder shows its rules. */
class LeaseTest {
  private static final Duration TERM = Duration.ofMillis(1500);

  @TempDir Path folder;

  @Test
  void keepsARivalOutUntilItIsGivenUp() throws Exception {
    Location storage = LocalLocation.of(folder);
    try (Lease held = Lease.take(storage, Duration.ofSeconds(6), warning -> {})) {
      assertThatThrownBy(() -> Lease.take(storage, TERM, warning -> {}))
          .isInstanceOf(AlreadyRunningException.class);
    }
    Lease.take(storage, TERM, warning -> fail("had to wait")).close();
  }

  @Test
  void passesOnAfterItsHolderFellSilentAndThenFencesThatOne() throws Exception {
    Location storage = LocalLocation.of(folder);
    List<String> warnings = new ArrayList<>();
    try (Lease frozen = Lease.take(storage, TERM, warnings::add)) {
      Lease.check(storage.resolve("cursor.json"));
      // Renewing needs this monitor.
      synchronized (frozen) {
        try (Lease successor = Lease.take(storage, TERM, warnings::add)) {
          // By then the frozen one's next term has been removed, so that name is free again.
          await()
              .until(
                  () ->
                      !storage.resolve("lease/2.json").exists()
                          && !storage.resolve("lease/3.json").exists());
        }
      }

      assertThat(warnings).singleElement().asString().contains("waiting up to");
      assertThatThrownBy(() -> Lease.check(storage.resolve("cursor.json")))
          .hasMessageContaining("another run has taken over");
      assertThatCode(() -> Lease.check(storage.parent().resolve("elsewhere")))
          .doesNotThrowAnyException();
    }
  }
}
