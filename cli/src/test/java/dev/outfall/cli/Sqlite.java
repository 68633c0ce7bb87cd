package dev.outfall.cli;

import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A database file, through SQLite's own client. */
record Sqlite(Path file) {
  List<String> run(String sql) throws IOException, InterruptedException {
    Path client =
        Programs.find("sqlite3").orElseThrow(() -> Programs.missing("sqlite3", "install it"));
    return Programs.run(List.of(client.toString(), "-cmd", ".timeout 5000", file.toString(), sql))
        .lines()
        .toList();
  }
}
