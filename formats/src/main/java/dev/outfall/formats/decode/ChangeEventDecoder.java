package dev.outfall.formats.decode;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.SourceContext;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns the text of each change event into a row, on one thread. */
public final class ChangeEventDecoder {
  private static final int SCHEMAS_REMEMBERED = 64;

  /** The readers of one schema's images. */
  private record Images(JsonStruct after, JsonStruct before) {}

  private final ChangeEventFormat format;
  private final Selection columns;
  private final int operationIndex;
  private final IntPredicate isSupplied;
  private final Consumer<String> warnings;
  private final Set<String> placeholders;
  private final Names names;
  private final List<Integer> key;
  private final Map<String, Images> bySchema = new HashMap<>();
  private final Set<JsonStruct> used = new HashSet<>();
  private @Nullable JsonStruct last;

  ChangeEventDecoder(
      ChangeEventFormat format,
      Selection chosen,
      IntPredicate isSupplied,
      Consumer<String> warnings) {
    StructType row = chosen.row();
    this.format = format;
    this.operationIndex = row.fieldIndex(SourceContext.OPERATION);
    int sequenceIndex = row.fieldIndex(SourceContext.SEQUENCE);
    this.columns =
        new Selection(
            row,
            chosen.positions().stream()
                .filter(index -> index != operationIndex && index != sequenceIndex)
                .toList());
    this.isSupplied = isSupplied;
    this.warnings = warnings;
    this.placeholders = format.settings().placeholderForms();
    this.names = new Names(columns.columns());
    this.key = format.key().stream().map(names::indexOf).filter(index -> index >= 0).toList();
  }

  /** Sets all but {@code _sequence}, or returns false with the row untouched for a tombstone. */
  public boolean decode(String record, RowBuilder row) throws BadValueException {
    try {
      ChangeEvent event = ChangeEvent.parse(record);
      if (event == null) {
        return false;
      }
      fill(event, row);
      if (event.replaced() != null && !key.isEmpty()) {
        requireSameKey(keyOf(event.replaced()), keyOf(event.image()));
      }
      row.setString(operationIndex, event.operation());
      return true;
    } catch (JsonProcessingException e) {
      throw new BadValueException(Json.describe(e), "write each event as one whole object", null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Follows the last event, to warn of what only all of them together show. */
  public void finish() {
    used.stream()
        .flatMap(image -> image.neverSeen().stream())
        .map(column -> "some events have no column '" + column.name() + "', so it is null there")
        .distinct()
        .forEach(warnings);
    used.clear();
  }

  /** Tells whether the last event's row had a column. */
  boolean had(int column) {
    return requireNonNull(last).hadKey(column);
  }

  private void fill(ChangeEvent event, RowBuilder row) throws IOException, BadValueException {
    Images images = images(event.schema());
    JsonStruct image = event.isDelete() ? images.before() : images.after();
    try (JsonParser json = Json.FACTORY.createParser(event.image())) {
      json.nextToken();
      if (image.fill(json, row) == 0
          && !IntStream.range(0, columns.positions().size()).allMatch(isSupplied)) {
        throw new BadValueException(
            "the event's row has none of the declared columns",
            "declare the changed table's columns, and read only that table's events");
      }
    }
    last = image;
    for (int index : key) {
      if (!image.hadKey(index) && !isSupplied.test(index)) {
        throw missingKey().in(name(index));
      }
    }
    if (!event.isDelete()) {
      used.add(image);
    }
  }

  private Images images(String schemaText) throws IOException {
    Images images = bySchema.get(schemaText);
    if (images == null) {
      if (bySchema.size() == SCHEMAS_REMEMBERED) {
        finish();
        bySchema.clear();
      }
      ConnectSchema schema = ConnectSchema.parse(schemaText);
      images = new Images(image(schema.field("after"), false), image(schema.field("before"), true));
      bySchema.put(schemaText, images);
    }
    return images;
  }

  /** A deleted row may be known by its key alone, so its other columns are all optional. */
  private JsonStruct image(ConnectSchema schema, boolean deleted) {
    JsonDecoders plain =
        new JsonDecoders(Columns.Basis.DECLARED, format.json().notation(), new NotationWatch());
    StructType row = new StructType();
    for (StructField field : columns.row().fields()) {
      row = row.add(field.name(), field.dataType(), field.nullable() || deleted);
    }
    return new JsonStruct(
        new Selection(row, columns.positions()),
        field -> {
          boolean isKey = format.key().contains(field.name());
          JsonDecoder values =
              new DebeziumValues(plain, format.settings().of(field.name()))
                  .of(field.dataType(), field.nullable(), schema.field(field.name()));
          return guarded(values, isKey, deleted && !isKey);
        },
        Columns.Basis.DECLARED,
        isSupplied);
  }

  private JsonDecoder guarded(JsonDecoder values, boolean isKey, boolean mayBeUnavailable) {
    return (json, row, index) -> {
      JsonToken token = json.currentToken();
      if (isKey && token == JsonToken.VALUE_NULL) {
        throw missingKey();
      }
      String text =
          token == JsonToken.VALUE_STRING || token.isStructStart()
              ? JsonDecoders.anyAsText(json)
              : null;
      if (text != null && placeholders.contains(text)) {
        if (!mayBeUnavailable) {
          throw new BadValueException(
              "the event has '" + format.settings().placeholder() + "' in place of the value",
              "let the database log whole rows (in PostgreSQL, REPLICA IDENTITY FULL), or leave"
                  + " the column undeclared");
        }
      } else if (text != null && token.isStructStart()) {
        try (JsonParser again = Json.FACTORY.createParser(text)) {
          again.nextToken();
          values.decode(again, row, index);
        }
      } else {
        values.decode(json, row, index);
      }
    };
  }

  /** Returns the texts of the key's columns, as far as an image knows them. */
  private Map<Integer, String> keyOf(String image) throws IOException {
    Map<Integer, String> values = new HashMap<>();
    try (JsonParser json = Json.FACTORY.createParser(image)) {
      json.nextToken();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        int index = names.indexOf(name);
        if (json.nextToken() != JsonToken.VALUE_NULL && key.contains(index)) {
          values.put(index, JsonDecoders.anyAsText(json));
        } else {
          json.skipChildren();
        }
      }
    }
    values.values().removeIf(placeholders::contains);
    return values;
  }

  private void requireSameKey(Map<Integer, String> before, Map<Integer, String> after)
      throws BadValueException {
    for (int index : key) {
      String was = before.get(index);
      String now = after.get(index);
      if (was != null && now != null && !was.equals(now)) {
        throw new BadValueException(
                "the update changes the key from %s to %s"
                    .formatted(BadValueException.quote(was), BadValueException.quote(now)),
                "set primary_key to the connector's key, whose change comes as a delete and a"
                    + " create; its message.key.columns chooses that key")
            .in(name(index));
      }
    }
  }

  private String name(int column) {
    return columns.row().apply(columns.positions().get(column)).name();
  }

  private static BadValueException missingKey() {
    return new BadValueException(
        "no value, but it is in the primary_key",
        "set primary_key to the table's own, or let the database log whole rows (in PostgreSQL,"
            + " REPLICA IDENTITY FULL)");
  }
}
