package dev.outfall.connector.kafka.sink;

import dev.outfall.formats.encode.Selection;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which columns make up each part of a record.
 *
 * @param key no columns if records have no key
 * @param headers null if no column holds headers
 * @param topicColumn negative if the topic is fixed
 * @param leftOut columns that are in no record
 */
record Layout(
    Encoding encoding,
    Selection key,
    Selection value,
    @Nullable HeaderColumn headers,
    Map<String, String> constantHeaders,
    int topicColumn,
    List<String> leftOut)
    implements Serializable {
  /** The header that lets a reader recognise a repeat. */
  static final String ID_HEADER = "outfall-id";

  boolean hasKey() {
    return !key.positions().isEmpty();
  }

  List<String> keyNames() {
    return List.of(key.columns().fieldNames());
  }
}
