package dev.outfall.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqliteOutageTest {
  @ParameterizedTest
  @CsvSource({
    "append, BEFORE_PREPARE, BEGIN EXCLUSIVE",
    "upsert, BEFORE_BEGIN, BEGIN IMMEDIATE",
    "overwrite, BEFORE_COMMIT, BEGIN"
  })
  void waitsForAFileThatAnotherProgramHasLocked(
      String mode, Step step, String begin, @TempDir Path folder) throws Exception {
    SqliteFixture database = new SqliteFixture(folder);
    database.sqlite3("CREATE TABLE subject (id INTEGER PRIMARY KEY)");
    Feeder feeder = new Feeder(folder, database).with("type", mode).with("on_error", "dead_letter");
    feeder.groupedBy(mode.equals("append") ? "" : "id");
    Session other =
        new Session(DriverManager.getConnection("jdbc:sqlite:" + database.file().toUri()));
    CompletableFuture<Boolean> locked = new CompletableFuture<>();
    CompletableFuture<Void> released =
        locked.thenRunAsync(
            () -> Failure.outside(other::close),
            CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));
    Fault lock =
        Fault.at(
            step,
            1,
            () -> {
              other.execute(begin);
              locked.complete(other.texts("SELECT id FROM subject").isEmpty());
            });

    feeder.query(3, "id").run(lock).succeeded();

    assertThat(locked).isCompletedWithValue(true);
    released.join();
    assertThat(database.sqlite3("SELECT id FROM subject")).containsExactly("0", "1", "2");
    feeder.assertVerified();
  }
}
