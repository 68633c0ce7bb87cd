package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.row.RowBuilder;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.types.MapType;

/** Reads a map from an object, or from an array of objects with a "key" and a "value". */
record JsonMap(MapType type, TextDecoder name, JsonDecoder key, JsonDecoder value)
    implements JsonDecoder {
  @Override
  public void decode(JsonParser json, RowBuilder row, int index)
      throws IOException, BadValueException {
    JsonDecoders.require(json.currentToken().isStructStart(), json, type);
    boolean isObject = json.currentToken() == JsonToken.START_OBJECT;
    RowBuilder entries = row.setMap(index);
    Set<String> keys = new HashSet<>();
    for (int at = 0; !json.nextToken().isStructEnd(); at += 2) {
      String written = isObject ? member(json, entries, at) : entry(json, entries, at);
      if (!keys.add(written)) {
        throw new BadValueException(
            BadValueException.quote(written) + " is a key twice", "remove one of them", null);
      }
    }
  }

  private String member(JsonParser json, RowBuilder entries, int at)
      throws IOException, BadValueException {
    String written = JsonDecoders.wellFormed(json.currentName());
    name.decode(written, entries, at);
    json.nextToken();
    value.decode(json, entries, at + 1);
    return written;
  }

  private String entry(JsonParser json, RowBuilder entries, int at)
      throws IOException, BadValueException {
    JsonDecoders.require(json.currentToken() == JsonToken.START_OBJECT, json, type);
    String written = null;
    boolean hasValue = false;
    while (json.nextToken() != JsonToken.END_OBJECT) {
      String part = json.currentName();
      json.nextToken();
      if (part.equals("key") && written == null) {
        written = key(json, entries, at);
      } else if (part.equals("value") && !hasValue) {
        value.decode(json, entries, at + 1);
        hasValue = true;
      } else {
        throw notAnEntry();
      }
    }
    if (written == null || !hasValue) {
      throw notAnEntry();
    }
    return written;
  }

  private String key(JsonParser json, RowBuilder entries, int at)
      throws IOException, BadValueException {
    boolean nested = json.currentToken().isStructStart();
    String written = JsonDecoders.anyAsText(json);
    if (nested) {
      name.decode(written, entries, at);
    } else {
      key.decode(json, entries, at);
    }
    return written;
  }

  private static BadValueException notAnEntry() {
    return new BadValueException("a map's entry must have one \"key\" and one \"value\"", null);
  }
}
