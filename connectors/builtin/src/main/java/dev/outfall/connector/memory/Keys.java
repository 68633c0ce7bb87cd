package dev.outfall.connector.memory;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * Reads the keys of stored rows. Older rows were written before columns were widened or struct
 * fields added, so keys are compared by value and not by spelling.
 */
record Keys(Location folder, List<String> columns) {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** Gives each row's key, with the row's number in the segment. */
  void forEach(Segment segment, ObjLongConsumer<Object> action) throws IOException {
    try (InputStream in = segment.open(folder);
        JsonParser json = JSON.createParser(in)) {
      for (long row = 0; json.nextToken() != null; row++) {
        action.accept(key(json), row);
      }
    }
  }

  private Object key(JsonParser json) throws IOException {
    Object[] key = new Object[columns.size()];
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      int column = columns.indexOf(json.currentName());
      json.nextToken();
      if (column < 0) {
        json.skipChildren();
      } else {
        key[column] = value(json);
      }
    }
    return Arrays.asList(key);
  }

  private static Object value(JsonParser json) throws IOException {
    return switch (json.currentToken()) {
      case START_OBJECT -> {
        Map<String, Object> fields = new HashMap<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
          String name = json.currentName();
          if (json.nextToken() != JsonToken.VALUE_NULL) {
            fields.put(name, value(json));
          }
        }
        yield fields;
      }
      case START_ARRAY -> {
        List<Object> elements = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
          elements.add(value(json));
        }
        yield elements;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> json.getDecimalValue().stripTrailingZeros();
      case VALUE_STRING -> json.getText();
      default -> json.currentToken();
    };
  }
}
