package dev.outfall.campaign;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.testkit.server.Programs;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads each destination with a client that shares no code with Outfall. */
final class Readers {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Site site;

  Readers(Site site) {
    this.site = site;
  }

  /** Returns the rows that a sink's destination holds, as JSON objects. */
  List<JsonNode> rows(Target target) throws IOException, InterruptedException {
    String table = target.name();
    return switch (target.destination()) {
      case POSTGRES -> parse(site.database().psql("SELECT to_json(t) FROM " + table + " t"));
      case SQLITE ->
          JSON.readTree(
                  Programs.run(
                      List.of(
                          "sqlite3",
                          "-json",
                          site.sqliteFile().toString(),
                          "SELECT * FROM " + table)))
              .valueStream()
              .toList();
      case KAFKA ->
          target.feed().isUpsert()
              ? compacted(site.topic(table))
              : parse(site.servers().kafka().kcat().values(site.topic(table)));
      case DELTA -> objects(PythonReaders.delta(site.folderOf(target)));
      case FILES ->
          target.feed() == Feed.REPORT
              ? objects(PythonReaders.parquet(site.folderOf(target)))
              : listed(site.folderOf(target));
    };
  }

  static List<JsonNode> parse(List<String> lines) throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    for (String line : lines) {
      rows.add(JSON.readTree(line));
    }
    return rows;
  }

  /**
   * Returns each key's last record, and also each record that came before with the same values.
   * Every update of the model differs from all earlier ones, so that one was sent twice.
   */
  private List<JsonNode> compacted(String topic) throws IOException, InterruptedException {
    Map<String, String> last = new HashMap<>();
    Set<String> seen = new HashSet<>();
    List<String> rows = new ArrayList<>();
    for (String record : site.servers().kafka().kcat().consume(topic, "%k|%s")) {
      String[] keyAndValue = record.split("\\|", 2);
      if (keyAndValue[1].equals("NULL")) {
        last.remove(keyAndValue[0]);
      } else {
        last.put(keyAndValue[0], keyAndValue[1]);
        if (!seen.add(record)) {
          rows.add(keyAndValue[1]);
        }
      }
    }
    rows.addAll(last.values());
    return parse(rows);
  }

  private static List<JsonNode> listed(Path folder) throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "[!._]*")) {
      for (Path file : files) {
        rows.addAll(parse(Files.readAllLines(file)));
      }
    }
    return rows;
  }

  private static List<JsonNode> objects(List<Map<String, @Nullable Object>> rows) {
    return rows.stream().<JsonNode>map(JSON::valueToTree).toList();
  }
}
