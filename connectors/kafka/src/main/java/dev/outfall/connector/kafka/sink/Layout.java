package dev.outfall.connector.kafka.sink;

import dev.outfall.formats.encode.Selection;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Which columns make up each part of a record.
 *
 * @param key no columns if records have no key
 * @param changeEvents whether each row is a change event, and the key is of the row inside it
 * @param headers null if no column holds headers
 * @param topicColumn negative if the topic is fixed
 * @param leftOut columns that are in no record
 */
record Layout(
    Encoding encoding,
    Selection key,
    boolean changeEvents,
    Selection value,
    @Nullable HeaderColumn headers,
    Map<String, String> constantHeaders,
    int topicColumn,
    List<String> leftOut)
    implements Serializable {
  /** The header that lets a reader recognise a repeat. */
  static final String ID_HEADER = "outfall-id";

  /**
   * Tells a delete from a row whose value is null, in the formats that send both as a tombstone.
   */
  private static final String DELETE_HEADER = "outfall-delete";

  List<Header> deleteHeaders() {
    return encoding instanceof Encoding.Unchanged
        ? List.of(new RecordHeader(DELETE_HEADER, new byte[0]))
        : List.of();
  }

  boolean isDelete(ConsumerRecord<byte[], byte[]> record) {
    return record.value() == null
        && (!(encoding instanceof Encoding.Unchanged)
            || record.headers().lastHeader(DELETE_HEADER) != null);
  }

  boolean hasKey() {
    return !key.positions().isEmpty();
  }

  /** Tells whether a key's bytes depend on its columns' types. */
  boolean hasTypedKey() {
    return hasKey() && !(encoding instanceof Encoding.Unchanged);
  }

  /** Returns the columns whose rows must share a lane. The engine itself orders change events. */
  List<String> orderedBy() {
    return changeEvents ? List.of() : List.of(key.columns().fieldNames());
  }
}
