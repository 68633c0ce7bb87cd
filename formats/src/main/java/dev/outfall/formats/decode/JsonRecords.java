package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A cursor over the texts of a JSON file's records. */
sealed interface JsonRecords permits JsonLines, JsonDocument {
  /** Returns the next record's text, or null at the end. */
  @Nullable String next() throws IOException;

  /** Returns where the last record starts. */
  String position();

  /** Chooses, by a file's start, between a record on each line and JSON in any layout. */
  static JsonRecords of(Input input, Reader text) throws IOException {
    char[] head = new char[1 << 15];
    BufferedReader again = new BufferedReader(text);
    again.mark(head.length + 1);
    int length = IOUtils.read(again, head);
    again.reset();
    List<String> lines =
        new String(head, 0, length).lines().filter(line -> !line.isBlank()).limit(30).toList();
    return isLines(lines) ? new JsonLines(input, again) : new JsonDocument(input, again);
  }

  private static boolean isLines(List<String> head) throws IOException {
    if (head.isEmpty()
        || head.get(0).stripLeading().startsWith("[")
        || hasTwoObjects(head.get(0))) {
      return false;
    }
    // The first lines may be broken. A pretty-printer indents any whole object inside another.
    for (String line : head) {
      if (line.startsWith("{") && Json.isObject(line)) {
        return !head.get(0).strip().equals("{") || head.get(1).startsWith("{");
      }
    }
    return Json.isObject(head.get(0))
        || head.stream().allMatch(line -> line.startsWith("{") && !line.strip().equals("{"));
  }

  private static boolean hasTwoObjects(String line) throws IOException {
    try (JsonParser json = Json.FACTORY.createParser(line)) {
      return json.nextToken() == JsonToken.START_OBJECT
          && line.substring((int) json.skipChildren().currentLocation().getCharOffset())
              .stripLeading()
              .matches("(?s)[{,].*");
    } catch (JsonProcessingException e) {
      return false;
    }
  }
}
