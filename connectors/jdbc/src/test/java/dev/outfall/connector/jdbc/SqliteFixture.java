package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.outfall.testkit.ReadOnlyFolder;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The table {@code subject} in a file that does not exist yet, read with the sqlite3 program. */
record SqliteFixture(Path folder) implements SinkFixture {
  private static final String PATH = "out/größe #1 %41/shop.db";

  Path file() {
    return folder.resolve(PATH);
  }

  /** Returns a line for each row, with "|" between its values. */
  List<String> sqlite3(String sql) throws Exception {
    Path program =
        Programs.find("sqlite3")
            .orElseThrow(() -> Programs.missing("sqlite3", "install the 'sqlite3' package"));
    Files.createDirectories(file().getParent());
    return Programs.run(
            List.of(
                program.toString(),
                "-batch",
                "-bail",
                "-list",
                "-noheader",
                "-cmd",
                ".timeout 10000",
                file().toString(),
                sql))
        .lines()
        .toList();
  }

  @Override
  public Map<String, String> options() {
    return Map.of("connector", "jdbc", "url", "jdbc:sqlite:" + PATH, "table", "subject");
  }

  @Override
  public List<Map<String, Object>> rows() throws Exception {
    List<String> names =
        Files.exists(file()) ? sqlite3("SELECT name FROM pragma_table_info('subject')") : List.of();
    if (names.isEmpty()) {
      return List.of();
    }
    // The program prints 15 digits of a double and stops at a NUL, so values come out as hex.
    String values =
        names.stream()
            .map(
                name ->
                    "typeof(#) || ':' || CASE typeof(#) WHEN 'real' THEN hex(ieee754_to_blob(#)) ELSE hex(#) END"
                        .replace("#", Identifier.quote(name)))
            .collect(joining(", "));
    List<Map<String, Object>> rows = new ArrayList<>();
    for (String line : sqlite3("SELECT " + values + " FROM subject")) {
      Map<String, Object> row = new HashMap<>();
      String[] fields = line.split("\\|", -1);
      for (int i = 0; i < fields.length; i++) {
        row.put(names.get(i), value(fields[i].split(":", -1)));
      }
      rows.add(row);
    }
    return rows;
  }

  @Override
  public void tamper() throws Exception {
    sqlite3("UPDATE subject SET name = 'changed' WHERE id = 1");
  }

  @Override
  public void erase() throws IOException {
    Files.delete(file());
  }

  @Override
  public Optional<String> unacceptableText() {
    return Optional.of("CAST(X'FF' AS STRING)");
  }

  @Override
  public Map<String, String> otherTarget() {
    return Map.of("url", "jdbc:sqlite:other.db");
  }

  @Override
  public AutoCloseable makeReadOnly() throws IOException {
    return new ReadOnlyFolder(file().getParent());
  }

  private static Object value(String[] classAndHex) {
    byte[] bytes = HexFormat.of().parseHex(classAndHex[1]);
    return switch (classAndHex[0]) {
      case "null" -> null;
      case "real" -> ByteBuffer.wrap(bytes).getDouble();
      case "integer" -> Long.valueOf(new String(bytes, UTF_8));
      case "text" -> new String(bytes, UTF_8);
      default -> bytes;
    };
  }
}
