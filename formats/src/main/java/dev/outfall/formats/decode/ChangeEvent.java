package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The parts of one of Debezium's change events, as JSON texts. They may come in any order, so none
 * is decoded until all are found.
 *
 * @param operation one of c, r, u and d
 * @param schema empty without the wrapper
 * @param image the row that the event is about
 * @param replaced the row before an update, if the event has it
 */
record ChangeEvent(String operation, String schema, String image, @Nullable String replaced) {
  private static final String DEBEZIUM_ONLY =
      "read only a table's change events, or remove type = 'debezium'";

  /** Takes a record apart, and returns null for a tombstone. */
  static @Nullable ChangeEvent parse(String record) throws IOException, BadValueException {
    try (JsonParser json = Json.FACTORY.createParser(record)) {
      JsonToken first = json.nextToken();
      if (first != JsonToken.START_OBJECT && first != JsonToken.VALUE_NULL) {
        throw new BadValueException("the record is not a JSON object", DEBEZIUM_ONLY);
      }
      Members top = first == JsonToken.VALUE_NULL ? null : new Members(json, record);
      if (json.nextToken() != null) {
        throw new BadValueException(
            "more text follows the JSON object", "write each event on a line of its own", null);
      }
      if (top == null) {
        return null;
      } else if (top.names.contains("op") || !top.names.contains("payload")) {
        return top.toEvent("");
      } else if (top.payload != null) {
        return top.payload.toEvent(top.objects.getOrDefault("schema", ""));
      }
      boolean isTombstone =
          top.scalars.isEmpty() && Set.of("schema", "payload").containsAll(top.names);
      return isTombstone ? null : top.toEvent("");
    }
  }

  boolean isDelete() {
    return operation.equals("d");
  }

  /** The members of an envelope, or of the wrapper around one. */
  private static final class Members {
    private static final Set<String> WANTED = Set.of("op", "before", "after", "schema", "payload");

    private final Set<String> names = new HashSet<>();
    private final Map<String, String> objects = new HashMap<>();

    /** The wanted members that are neither an object nor null. */
    private final Map<String, String> scalars = new HashMap<>();

    private @Nullable Members payload;

    Members(JsonParser json, String record) throws IOException, BadValueException {
      for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
        String name = key.strip().toLowerCase(Locale.ROOT);
        JsonToken token = json.nextToken();
        boolean isRepeat = !names.add(name);
        if (!WANTED.contains(name) || (token == JsonToken.VALUE_NULL && !isRepeat)) {
          json.skipChildren();
        } else if (isRepeat) {
          throw new BadValueException(
              "the event has the key '" + name + "' twice", "remove one of them", null);
        } else if (token != JsonToken.START_OBJECT) {
          scalars.put(name, JsonDecoders.anyAsText(json));
        } else if (name.equals("payload")) {
          payload = new Members(json, record);
        } else {
          int start = (int) json.currentTokenLocation().getCharOffset();
          int end = (int) json.skipChildren().currentLocation().getCharOffset();
          objects.put(name, record.substring(start, end));
        }
      }
    }

    ChangeEvent toEvent(String schema) throws BadValueException {
      String operation = operation();
      String side = operation.equals("d") ? "before" : "after";
      String image = objects.get(side);
      if (scalars.containsKey(side)) {
        throw new BadValueException(
            "the event's '" + side + "' is not an object",
            "documents inside a string, as MongoDB's connector writes them, need type = 'append'"
                + " and from_json in a query");
      } else if (image == null) {
        throw new BadValueException(
            "the event has op '" + operation + "', but no row in '" + side + "'",
            operation.equals("d")
                ? "let the database log a deleted row's key; in PostgreSQL, with a primary key or"
                    + " REPLICA IDENTITY FULL"
                : DEBEZIUM_ONLY);
      }
      return new ChangeEvent(
          operation, schema, image, operation.equals("u") ? objects.get("before") : null);
    }

    private String operation() throws BadValueException {
      String operation = scalars.getOrDefault("op", "");
      boolean hasImages = names.contains("before") || names.contains("after");
      if (operation.equals("t")) {
        throw new BadValueException(
            "the table was truncated, and the event does not say which rows that removed",
            "start again with a new snapshot of the table; the connector's"
                + " skipped.operations = t leaves such events out");
      } else if (operation.isEmpty() && !hasImages) {
        throw new BadValueException(
            "the record has no 'op', 'before' or 'after': it is flattened, or no change event",
            "remove the connector's ExtractNewRecordState transform, or read flat records without"
                + " type = 'debezium'");
      } else if (operation.isEmpty()) {
        throw new BadValueException("the event has no 'op'", DEBEZIUM_ONLY);
      } else if (operation.length() > 1 || !"crud".contains(operation)) {
        throw new BadValueException(
            "the event's op is " + BadValueException.quote(operation) + ", not c, r, u or d",
            DEBEZIUM_ONLY);
      }
      return operation;
    }
  }
}
