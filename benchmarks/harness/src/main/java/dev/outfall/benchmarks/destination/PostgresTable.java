package dev.outfall.benchmarks.destination;

import dev.outfall.benchmarks.data.DataSet;
import dev.outfall.benchmarks.data.Order;
import dev.outfall.benchmarks.data.Tally;
import dev.outfall.testkit.server.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** The table {@code orders} in a database of its own. */
public final class PostgresTable implements Destination {
  private final PostgresServer.Database administration;
  private final PostgresServer.Database database;
  private final DataSet expected;

  public PostgresTable(Servers servers, DataSet expected) throws IOException, InterruptedException {
    this.administration = servers.postgres();
    this.database = PostgresServer.shared().newDatabase();
    this.expected = expected;
    database.psql(
        "CREATE TABLE orders (%s)"
            .formatted(
                Order.COLUMNS
                    .replace("DOUBLE", "FLOAT8")
                    .replace("STRING", "TEXT")
                    .replace("TIMESTAMP", "TIMESTAMPTZ")));
  }

  /** Returns psql's command that loads a file. */
  public static String copyFrom(Path file) {
    return "\\copy orders FROM '" + file + "' (FORMAT binary)";
  }

  /** Loads the rows that upserts will meet, and gives the table its key. */
  public PostgresTable holding(List<Path> copyFiles) throws IOException, InterruptedException {
    for (Path file : copyFiles) {
      database.psql(copyFrom(file));
    }
    database.psql("ALTER TABLE orders ADD PRIMARY KEY (id)");
    database.psql("VACUUM ANALYZE orders");
    return this;
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("url", database.url());
  }

  @Override
  public void check() throws Exception {
    FutureTask<List<String>> keys =
        new FutureTask<>(() -> database.psql("SELECT count(DISTINCT id) FROM orders"));
    new Thread(keys).start();
    String[] found = database.psql("SET jit = off; " + Tally.query()).get(0).split("\\|", -1);
    Destination.expect(
        expected.tally(),
        new Tally(
            Long.parseLong(found[0]), Long.parseLong(keys.get().get(0)), Long.parseLong(found[1])));
  }

  @Override
  public void close() throws IOException, InterruptedException {
    for (String transaction : database.psql("SELECT gid FROM pg_prepared_xacts")) {
      database.psql("ROLLBACK PREPARED '" + transaction + "'");
    }
    administration.psql("DROP DATABASE " + database.name() + " WITH (FORCE)");
  }
}
