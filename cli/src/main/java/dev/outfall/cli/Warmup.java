package dev.outfall.cli;

import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.engine.storage.Records;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;

/** Loads the classes that commands need, so that the launcher can have Java archive them. */
public final class Warmup {
  /** Adds to the pipeline of {@code init} what others often have. It reaches no server. */
  private static final String MORE =
      """
      CREATE STREAMING TABLE kept (CONSTRAINT named EXPECT (shop IS NOT NULL) ON VIOLATION DROP ROW)
      AS SELECT * FROM STREAM orders;
      CREATE MATERIALIZED VIEW totals AS SELECT shop, sum(amount) AS total FROM kept GROUP BY shop;
      CREATE SINK counts AS SELECT shop, count(*) AS orders FROM paid GROUP BY shop
      WITH (connector = 'jdbc', url = 'jdbc:sqlite:out/counts.db', table = 'counts',
        type = 'upsert', primary_key = 'shop');
      CREATE SINK copies FROM paid WITH (connector = 'file', path = 'out/copies', format = 'parquet');
      """;

  private static final String READING_BACK =
      """
      CREATE SOURCE copies WITH (connector = 'file', path = '../out/copies', format = 'parquet');
      CREATE SOURCE large WITH (connector = 'file', path = '../out/large_orders', format = 'json');
      CREATE SINK latest FROM copies
      WITH (connector = 'memory', type = 'upsert', primary_key = 'id');
      CREATE SINK shown FROM large WITH (connector = 'console');
      """;

  private final Host host =
      new Host(
          new Terminal(OutputStream.nullOutputStream(), System.err, Terminal.Screens.NONE),
          Map.of(),
          false);
  private final Path folder;

  private Warmup(Path folder) {
    this.folder = folder;
  }

  /** Takes an empty folder to work in, and {@code spark} or {@code plain}. */
  public static void main(String[] arguments) throws IOException {
    warmUp(Path.of(arguments[0]), arguments[1].equals("spark"));
    System.exit(0);
  }

  static void warmUp(Path folder, boolean withSpark) throws IOException {
    Warmup warmup = new Warmup(folder);
    warmup.execute("init", folder.toString());
    if (withSpark) {
      warmup.runPipelines();
    } else {
      warmup.showStatus();
    }
  }

  private void runPipelines() throws IOException {
    Files.writeString(folder.resolve("pipeline.sql"), MORE, StandardOpenOption.APPEND);
    execute("run", folder.toString());
    Path reading = Files.createDirectory(folder.resolve("reading"));
    Files.writeString(reading.resolve("pipeline.sql"), READING_BACK);
    execute("run", reading.toString(), "--json");
  }

  private void showStatus() throws IOException {
    // Reading a stored record takes more classes than all the rest.
    Storage.in(LocalLocation.of(folder.resolve(".outfall")))
        .flow("archive", "archive")
        .cursor()
        .replace(Records.encode(Cursor.anew(Cursor.Start.NOTHING, Map.of())));
    execute("--help");
    execute("connectors");
    execute("status", folder.toString());
    execute("status", folder.toString(), "--json");
  }

  private void execute(String... arguments) {
    if (Main.execute(host, arguments) != 0) {
      throw new IllegalStateException("Cannot warm up with: " + String.join(" ", arguments));
    }
  }
}
