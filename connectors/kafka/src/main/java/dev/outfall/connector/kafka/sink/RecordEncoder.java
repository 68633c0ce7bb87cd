package dev.outfall.connector.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Values;
import dev.outfall.api.sink.ChangeEvents;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.utils.Utils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns rows into the records of one topic, on one thread. */
final class RecordEncoder {
  private final Layout layout;
  private final String topic;
  private final Encoding.Part key;
  private final Encoding.Part value;
  private final List<Header> constants = new ArrayList<>();

  /**
   * Sets up the encoders.
   *
   * @param earlierKeys the types that the key has had, oldest first
   */
  RecordEncoder(Layout layout, String topic, List<StructType> earlierKeys) throws IOException {
    this.layout = layout;
    this.topic = topic;
    this.key = layout.hasKey() ? key(layout, topic, earlierKeys) : row -> null;
    this.value = layout.encoding().value(topic, layout.value());
    layout
        .constantHeaders()
        .forEach((name, text) -> constants.add(new RecordHeader(name, text.getBytes(UTF_8))));
  }

  /**
   * A key takes the oldest type that holds it. It then keeps its bytes, and so its partition, when
   * a column is widened; else 1.50 would become 1.5000, and no tombstone would reach the first.
   */
  private static Encoding.Part key(Layout layout, String topic, List<StructType> earlier)
      throws IOException {
    if (earlier.isEmpty()) {
      return layout.encoding().key(topic, layout.key());
    }
    Retyping retyping = new Retyping(layout.key(), earlier.get(0));
    Encoding.Part oldest = layout.encoding().key(topic, Selection.all(earlier.get(0)));
    Encoding.Part later = key(layout, topic, earlier.subList(1, earlier.size()));
    return row -> {
      Values retyped = retyping.of(row);
      return retyped != null ? oldest.of(retyped) : later.of(row);
    };
  }

  /**
   * Encodes a row, or its delete as a tombstone.
   *
   * @param id the row's id, if the record is to carry it
   * @param partitions how many to spread records with an id and no key over; 0 leaves that to the
   *     client
   */
  ProducerRecord<byte[], byte[]> encode(
      Values row, boolean isDelete, @Nullable String id, int partitions)
      throws UnencodableException {
    List<Header> headers = new ArrayList<>();
    if (isDelete) {
      headers.addAll(layout.deleteHeaders());
    } else if (layout.headers() != null) {
      layout.headers().encode(row, headers);
    }
    headers.addAll(constants);
    byte[] keyBytes = key.of(layout.changeEvents() ? ChangeEvents.row(row) : row);
    Integer partition = null;
    if (id != null) {
      byte[] idBytes = id.getBytes(UTF_8);
      headers.removeIf(header -> header.key().equals(Layout.ID_HEADER));
      headers.add(new RecordHeader(Layout.ID_HEADER, idBytes));
      if (keyBytes == null && partitions > 0) {
        // A repeat then goes where the first copy went, so one partition's reader can see both.
        partition = Utils.toPositive(Utils.murmur2(idBytes)) % partitions;
      }
    }
    return new ProducerRecord<>(
        topic, partition, keyBytes, isDelete ? null : value.of(row), headers);
  }

  /** Names the column that takes the most room, to begin a reason for refusing a row. */
  String blameSize(Values record) {
    StructType columns = layout.value().row();
    StructField[] fields =
        (layout.changeEvents() ? ChangeEvents.rowType(columns) : columns).fields();
    Values row = layout.changeEvents() ? ChangeEvents.row(record) : record;
    return IntStream.range(0, fields.length)
        .filter(i -> !row.isNull(i) && HeaderColumn.isBytes(fields[i].dataType()))
        .boxed()
        .max(Comparator.comparing(i -> row.getBytes(i).length()))
        .map(i -> "; column '" + fields[i].name() + "' has " + row.getBytes(i).length())
        .orElse("");
  }
}
